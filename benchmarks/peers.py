"""What a user would run instead of samestory. As a script, it runs one peer and prints JSON.

MiniLM reads about 24 articles a second, so with --sample it encodes a seeded sample only, and
`unmeasured_seconds` is what the rest would have taken at that rate.
"""

import argparse
import csv
import gzip
import json
import random
import time
from pathlib import Path
from typing import Any

import numpy as np

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def text_of(row: dict[str, Any]) -> str:
    return "\n".join(filter(None, (row.get("title"), row.get("text") or row.get("description"))))


def read_texts(path: Path) -> list[tuple[str, str]]:
    """The id and the text of each row of a JSONL file."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return [(str(row["id"]), text_of(row)) for row in map(json.loads, file)]


def load_minilm() -> Any:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(MINILM, device="cpu").float()
    model.max_seq_length = 128
    return model


def minilm_vectors(texts: list[str], sample: int = 0) -> tuple[np.ndarray, dict[str, float]]:
    """The vectors of all texts, or of a sample, and the time that it took."""
    chosen = random.Random(0).sample(texts, sample) if 0 < sample < len(texts) else texts
    model = load_minilm()
    model.encode(chosen[:4])
    start = time.perf_counter()
    vectors = model.encode(chosen, normalize_embeddings=True)
    each = (time.perf_counter() - start) / len(chosen)
    return vectors, {
        "sample": len(chosen),
        "encoding_seconds": each * len(texts),
        "unmeasured_seconds": each * (len(texts) - len(chosen)),
    }


def communities(vectors: np.ndarray, threshold: float = 0.75) -> list[int]:
    from sentence_transformers.util import community_detection

    labels = np.arange(len(vectors))
    for members in community_detection(vectors, threshold=threshold, min_community_size=2):
        labels[members] = members[0]
    return labels.tolist()


def tfidf_linkage(texts: list[str], threshold: float = 0.3) -> list[int]:
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectors = TfidfVectorizer(sublinear_tf=True, dtype=np.float32).fit_transform(texts)
    distances = squareform(1 - (vectors @ vectors.T).toarray(), checks=False).clip(0)
    return fcluster(linkage(distances, "average"), 1 - threshold, "distance").tolist()


def distilled_minilm(work: Path) -> Any:
    """A model2vec model from MiniLM. The first call takes minutes, and keeps it in `work`."""
    from model2vec import StaticModel

    folder = work / "minilm-model2vec"
    if not folder.is_dir():
        from model2vec.distill import distill

        draft = folder.with_suffix(".part")
        distill(MINILM, device="cpu", pca_dims=256).save_pretrained(draft)
        draft.rename(folder)
    return StaticModel.from_pretrained(folder)


def semhash_groups(texts: list[str], model: Any, threshold: float = 0.8) -> list[int]:
    from semhash import SemHash

    result = SemHash.from_records(texts, model=model).self_deduplicate(threshold)
    kept = {duplicate.record: duplicate.duplicate_of for duplicate in result.filtered}
    numbers = {text: number for number, text in enumerate(texts)}
    return [numbers[kept.get(text, text)] for text in texts]


def _run(peer: str, files: list[Path], sample: int, work: Path) -> dict[str, Any]:
    if peer == "distil":
        return {"dimensions": distilled_minilm(work).dim}
    if peer == "compare":
        texts = [text_of(json.loads(file.read_bytes())) for file in files]
        a, b = load_minilm().encode(texts, normalize_embeddings=True)
        return {"cosine": float(a @ b)}
    rows = read_texts(files[0])
    if peer == "score":
        with files[1].open(encoding="utf-8") as file:
            pairs = [
                row["pair_id"].split("_") if "pair_id" in row else (row["id1"], row["id2"])
                for row in csv.DictReader(file)
            ]
        wanted = {id_ for pair in pairs for id_ in pair}
        return minilm_vectors([text for id_, text in rows if id_ in wanted], sample)[1]
    texts = [text for _, text in rows]
    if peer == "tfidf":
        return {"stories": len(set(tfidf_linkage(texts)))}
    if peer == "semhash":
        return {"stories": len(set(semhash_groups(texts, distilled_minilm(work))))}
    vectors, timing = minilm_vectors(texts, sample)
    return timing | ({"stories": len(set(communities(vectors)))} if peer == "communities" else {})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "peer", choices=("encode", "communities", "tfidf", "semhash", "distil", "compare", "score")
    )
    parser.add_argument(
        "files", type=Path, nargs="*", help="Articles; then pairs for score; two .json for compare."
    )
    parser.add_argument("--sample", type=int, default=0, help="Encode only this many with MiniLM.")
    parser.add_argument("--work", type=Path, default=Path("build/benchmarks"))
    given = parser.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    print(json.dumps(_run(given.peer, given.files, given.sample, given.work)))
