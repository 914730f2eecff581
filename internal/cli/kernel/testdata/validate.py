"""Checks that notebooks are valid nbformat 4 as they stand, and ran without an error."""

import json
import sys
import warnings

import nbformat

warnings.simplefilter("error")  # nbformat only warns of a missing or repeated cell id
for path in sys.argv[1:]:
    with open(path, encoding="utf-8") as file:
        book = json.load(file)
    print(path)
    nbformat.validate(book, version=4)
    cells = [cell for cell in book["cells"] if cell["cell_type"] == "code"]
    kinds = {output["output_type"] for cell in cells for output in cell["outputs"]}
    assert [cell["execution_count"] for cell in cells] == list(range(1, len(cells) + 1))
    assert kinds and "error" not in kinds, kinds
