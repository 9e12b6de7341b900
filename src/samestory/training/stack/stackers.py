"""Fits the paper's six stackers to the members' cosines, and cross-validates them."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import ElasticNet, Lasso, Ridge
from sklearn.model_selection import KFold
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from samestory.models.stack.stacker import Floats, Stacker
from samestory.training.rated_pairs import FOLDS
from samestory.training.stack.settings import StackerName

_LINEAR = {
    StackerName.LASSO: lambda: Lasso(alpha=0.005),
    StackerName.RIDGE: lambda: Ridge(alpha=1.0),
    StackerName.ELASTICNET: lambda: ElasticNet(alpha=0.01, l1_ratio=0.5),
}


def fit_stacker(name: StackerName, cosines: Floats, ratings: Floats, seed: int) -> Stacker:
    scaler = StandardScaler().fit(cosines)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        arrays = _fit(name, scaler.transform(cosines), ratings, seed)
    return Stacker({"mean": scaler.mean_, "scale": scaler.scale_, **arrays})


def _fit(name: StackerName, rows: Floats, ratings: Floats, seed: int) -> dict[str, Floats]:
    if name == StackerName.KNN:
        return {"points": rows, "values": ratings, "neighbours": np.sqrt([len(rows)]).round()}
    if name == StackerName.SVR:
        svr = SVR(gamma=1 / rows.shape[1]).fit(rows, ratings)
        return {
            "points": svr.support_vectors_,
            "values": svr.dual_coef_[0],
            "gamma": np.array([svr.gamma]),
            "bias": svr.intercept_,
        }
    if name == StackerName.MLP:
        mlp = MLPRegressor(
            hidden_layer_sizes=(10, 10, 10), learning_rate_init=3e-2, random_state=seed
        ).fit(rows, ratings)
        layers = {"weights": mlp.coefs_, "bias": mlp.intercepts_}
        return {f"{kind}{n}": array for kind in layers for n, array in enumerate(layers[kind])}
    linear = _LINEAR[name]().fit(rows, ratings)
    return {"weights0": linear.coef_[:, None], "bias0": np.array([linear.intercept_])}


def cross_validate(name: StackerName, cosines: Floats, ratings: Floats, seed: int) -> Floats:
    """Each pair's score from a stacker that was fitted without it."""
    scores = np.empty(len(ratings))
    folds = KFold(min(FOLDS, len(ratings)), shuffle=True, random_state=seed)
    for seen, aside in folds.split(cosines):
        scores[aside] = fit_stacker(name, cosines[seen], ratings[seen], seed).predict(
            cosines[aside]
        )
    return scores
