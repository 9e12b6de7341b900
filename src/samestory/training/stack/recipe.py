"""Trains the members one after another, and then the stacker on their validation cosines."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import msgspec
import numpy as np

from samestory.models.pretrained import load_sentence_encoder
from samestory.models.stack.members import MEMBERS
from samestory.models.stack.reranker import Config, StackReranker
from samestory.models.stack.siamese import Siamese
from samestory.models.stack.stacker import Floats
from samestory.models.translation.translator import Translator
from samestory.progress import track
from samestory.training.calibration import calibrate
from samestory.training.rated_pairs import RatedPair
from samestory.training.stack.settings import Settings, StackerName
from samestory.training.stack.split import Examples, split
from samestory.training.stack.stackers import cross_validate, fit_stacker
from samestory.training.stack.tuning import Course, fine_tune


@dataclass(frozen=True)
class Trained:
    reranker: StackReranker
    validation: list[RatedPair]
    ratings: Floats
    cosines: Floats
    """A row for each validation pair and a column for each member."""
    held_aside: dict[StackerName, Floats]
    """Each stacker's cross-validated scores of the validation pairs."""


def plan_courses(
    sides: Sequence[Sequence[RatedPair]], settings: Settings, translator: Translator
) -> list[Course]:
    """A course for each member, given the training and the validation pairs."""
    return [
        Course(
            member,
            settings.base_of(member),
            settings.tokens_of(member),
            settings.tuning,
            *(Examples.of(pairs, member, translator.translate) for pairs in sides),
        )
        for member in (MEMBERS[name] for name in settings.members)
    ]


def train(pairs: Sequence[RatedPair], settings: Settings, checkpoints: Path) -> Trained:
    # A model that cannot be had stops the run now, not after hours.
    for base in sorted({settings.base_of(MEMBERS[name]) for name in settings.members}):
        load_sentence_encoder(base)
    seed, translator = settings.tuning.seed, Translator(settings.translator, settings.download)
    training, validation = split(pairs, seed)
    courses = plan_courses((training, validation), settings, translator)
    folders = [
        _train_member(course, checkpoints, settings.checkpoint_minutes)
        for course in track(courses, "Members")
    ]

    networks = {
        course.member.name: Siamese.load(folder, len(course.member.fields), course.tokens)
        for course, folder in zip(courses, folders, strict=True)
    }
    cosines = np.column_stack(
        [c.validation.cosines(networks[c.member.name]) for c in track(courses, "Stacking")]
    )
    ratings = np.array([pair.overall for pair in validation])
    held_aside = {name: cross_validate(name, cosines, ratings, seed) for name in StackerName}
    config = Config(
        tokens={name: network.tokens for name, network in networks.items()},
        translator=translator.model,
        mean_score=float(np.mean([pair.overall for pair in pairs])),
        calibration=calibrate(held_aside[settings.stacker], ratings),
    )
    stacker = fit_stacker(settings.stacker, cosines, ratings, seed)
    reranker = StackReranker(config, networks, stacker, translator)
    return Trained(reranker, validation, ratings, cosines, held_aside)


def _train_member(course: Course, checkpoints: Path, minutes: float) -> Path:
    """The trained member's folder. Named after its course, it is of no use to any other."""
    name = course.member.name
    folder = checkpoints / f"{name}-{sha256(msgspec.json.encode(course)).hexdigest()[:16]}"
    if folder.is_dir():
        print(f"Member {name}: already trained.", file=sys.stderr)
        return folder
    checkpoint, draft = folder.with_suffix(".safetensors"), folder.with_suffix(".unfinished")
    network, history = fine_tune(course, checkpoint, minutes)
    network.save(draft)
    draft.rename(folder)
    checkpoint.unlink(missing_ok=True)
    print(f"Member {name}: r = {max(history):.3f} on the validation pairs.", file=sys.stderr)
    return folder
