"""Steers scikit-learn's selectors from `coef_` to `feature_importances_`.

`SelectFromModel` takes `coef_` whenever an estimator has it, expects one entry for each column, and
counts those below 1e-5 as zero. Ours is in the data's own units, with an entry for each level of a
text column. No tag or hook offers another attribute, so `coef_` hides from that one test.
"""

import sys
import warnings
from typing import Any

_THRESHOLD = 1e-5


class Coefficients:
    """An ordinary attribute to everything but `importance_getter="auto"`."""

    def __get__(self, estimator: Any, owner: Any = None) -> Any:
        if estimator is None:
            return self
        if "coef_" not in vars(estimator):
            raise AttributeError(f"{type(estimator).__name__} has no coef_ until it is fitted")
        caller = sys._getframe(1)
        is_selector = caller.f_code.co_name == "_get_feature_importances"
        if not is_selector or caller.f_locals.get("getter") != "auto":
            return vars(estimator)["coef_"]
        weights = estimator.feature_importances_
        if caller.f_locals.get("transform_func") == "norm" and weights[weights < _THRESHOLD].any():
            warnings.warn(
                f"some features have a weight below {_THRESHOLD}, which SelectFromModel counts as "
                "none by default; to keep them, pass "
                "importance_getter=lambda svm: 1.0 * (svm.feature_importances_ > 0)",
                stacklevel=2,
            )
        raise AttributeError("selectors are to read feature_importances_")

    def __set__(self, estimator: Any, value: Any) -> None:
        vars(estimator)["coef_"] = value
