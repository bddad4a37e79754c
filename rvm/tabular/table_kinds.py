"""Choosing the table model that suits an estimator."""

from typing import Any

from sklearn.base import BaseEstimator, is_classifier

from rvm.tabular.table_classifier import TableClassifier
from rvm.tabular.table_model import TableModel
from rvm.tabular.table_regressor import TableRegressor


def make_table_model(estimator: BaseEstimator, *arguments: Any, **keywords: Any) -> TableModel:
    """Return the kind of table model that suits the estimator."""
    kind = TableClassifier if is_classifier(estimator) else TableRegressor
    return kind(estimator, *arguments, **keywords)
