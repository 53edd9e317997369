"""Steers scikit-learn's selectors from `coef_` to `feature_importances_`.

`SelectFromModel` takes `coef_` whenever an estimator has it, expects one entry for each column, and
counts those below 1e-5 as zero. Ours is in the data's own units, with an entry for each level of a
text column. No tag or hook offers another attribute, so `coef_` hides from that one test.
"""

import sys
import warnings
from typing import Any

from sklearn.feature_selection import SelectFromModel

_THRESHOLD = 1e-5


class Coefficients:
    """An ordinary attribute, except to a selector that `coef_` would mislead or break."""

    def __get__(self, estimator: Any, owner: Any = None) -> Any:
        if estimator is None:
            return self
        if "coef_" not in vars(estimator):
            raise AttributeError(f"{type(estimator).__name__} has no coef_ until it is fitted")
        coefficients, caller = vars(estimator)["coef_"], sys._getframe(1)
        is_selector = caller.f_code.co_name == "_get_feature_importances"
        if not is_selector or caller.f_locals.get("getter") != "auto":
            return coefficients
        weights, selector = estimator.feature_importances_, sys._getframe(2).f_locals.get("self")
        keeps_non_zero = isinstance(selector, SelectFromModel) and selector.threshold is None
        if not keeps_non_zero and len(weights) == coefficients.shape[1]:
            return coefficients
        if keeps_non_zero and weights[weights < _THRESHOLD].any():
            warnings.warn(
                f"some features have a weight below {_THRESHOLD}, which SelectFromModel counts as "
                "none by default; to keep them, pass "
                "importance_getter=lambda svm: 1.0 * (svm.feature_importances_ > 0)",
                stacklevel=2,
            )
        raise AttributeError("selectors are to read feature_importances_")

    def __set__(self, estimator: Any, value: Any) -> None:
        vars(estimator)["coef_"] = value
