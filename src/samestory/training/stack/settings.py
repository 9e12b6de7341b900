"""What can be chosen in the stack recipe. The defaults are the paper's."""

from dataclasses import dataclass, field
from enum import StrEnum

from samestory.models.stack.members import MEMBERS, Member
from samestory.models.translation.opus import OPUS_MT
from samestory.sources.web.options import DownloadOptions


class StackerName(StrEnum):
    LASSO = "lasso"
    RIDGE = "ridge"
    ELASTICNET = "elasticnet"
    SVR = "svr"
    KNN = "knn"
    MLP = "mlp"


@dataclass(frozen=True)
class Tuning:
    """How a member is fine-tuned."""

    epochs: int = 3
    learning_rate: float = 2e-5
    weight_decay: float = 0.01
    warmup: float = 0.1
    """The share of the steps in which the learning rate rises."""
    s_min: float = -0.1
    """The cosine that a rating of 4 asks for. A rating of 1 asks for 1."""
    batch_size: int = 16
    checks_per_epoch: int = 4
    seed: int = 0


@dataclass(frozen=True)
class Settings:
    members: tuple[str, ...] = tuple(MEMBERS)
    multilingual: str = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
    english: str = "sentence-transformers/all-mpnet-base-v2"
    translator: str = OPUS_MT
    stacker: StackerName = StackerName.MLP
    tokens: int = 256
    body_tokens: int = 512
    """For the two members that read the body alone."""
    tuning: Tuning = field(default_factory=Tuning)
    checkpoint_minutes: float = 10.0
    download: DownloadOptions = field(default_factory=DownloadOptions)
    """Its cache also keeps the translations."""

    def base_of(self, member: Member) -> str:
        return self.english if member.english else self.multilingual

    def tokens_of(self, member: Member) -> int:
        return self.body_tokens if member.fields == ("text",) else self.tokens
