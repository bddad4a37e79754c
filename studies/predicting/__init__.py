"""Using a saved model: loading it, matching new rows to it, and writing their predictions.

`rows.predict_file` is imported from its own module, as `export` does without the table reader.
"""

from studies.predicting.destination import check_output
from studies.predicting.loading import load_trained

__all__ = ["check_output", "load_trained"]
