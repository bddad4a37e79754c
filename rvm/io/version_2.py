"""Migration of a model file's sections from version 2 to version 3. No prediction changes."""

from rvm.io.archive import Section

_EVIDENCE = "it was set by an earlier release"


def migrate(sections: Section) -> Section:
    """Return the version 3 sections, without the training rows that version 2 stored."""
    sections = dict(sections)
    if preprocessing := sections.get("preprocessing"):
        kept = {k: v for k, v in preprocessing.items() if k != "sample"}
        given = preprocessing["parameters"]
        prior = given["prior"] and given["prior"] | {"cluster_share": 0.0}
        sections["preprocessing"] = kept | {
            "parameters": given | {"prior": prior, "keep_outliers": False}
        }
    if target := sections.get("target"):
        ends = target["range"] or (None, None)
        sections["target"] = target | {
            "range_evidence": ["" if end is None else _EVIDENCE for end in ends],
            "usual_range": ends,
            "keeps_width": False,
        }
    if calibration := sections["parameters"].get("calibration"):
        added = {"input_weight": 1.0, "half_life": None, "usual_score": 1.0}
        sections["parameters"] = sections["parameters"] | {"calibration": calibration | added}
    if uncertainty := sections.get("uncertainty"):
        sections["uncertainty"] = uncertainty | {"max_unexplained": uncertainty["novel_variance"]}
    if history := sections.get("history"):
        sections["history"] = history | {"target": None}
    if warp := sections.get("warp"):
        sections["warp"] = warp | {"straight_below": None}
    return sections
