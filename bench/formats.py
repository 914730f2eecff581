"""Writes the files of the formats group into the current folder, each also at ten times the size."""

import json
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

ROWS, COLUMNS, TIMES = 100_000, 100, 10


def write_tables() -> None:
    losses = np.random.default_rng(1).random((ROWS, COLUMNS), dtype=np.float32)
    frame = pd.DataFrame(losses).add_prefix("model")
    frame.to_parquet("losses.parquet")
    table = pa.Table.from_pandas(frame)
    with pyarrow.parquet.ParquetWriter("tenfold.parquet", table.schema) as writer:
        for _ in range(TIMES):
            writer.write_table(table)
    pyarrow.csv.write_csv(table, "losses.csv")
    header, rows = Path("losses.csv").read_bytes().split(b"\n", 1)
    with open("tenfold.csv", "wb") as file:
        file.writelines([header + b"\n"] + TIMES * [rows])


def write_log(name: str, records: int, words: int) -> None:
    """Writes records like those of lm-evaluation-harness. With 115 words to a text, each has about 2 kB."""
    rng = random.Random(2)
    vocabulary = ["the", "answer", "is", "because", "therefore", "42", "step", '"so"', "x\n", "naïve", "of", "a"]
    weights = [9, 9, 9, 9, 9, 9, 9, 1, 2, 1, 9, 9]

    def text() -> str:
        return " ".join(rng.choices(vocabulary, weights, k=words))

    def record() -> dict[str, object]:
        return {
            "doc": {"question": "@ " + text(), "choices": ["A", "B", "C", "D"], "answer": rng.randrange(4)},
            "arguments": {"prompt": "@ " + text(), "temperature": 0.0},
            "resps": [[text()]],
            "logprobs": [round(-rng.random(), 6) for _ in range(4)],
            "doc_hash": f"@{rng.getrandbits(232):058x}",
        }

    # Texts are slow to make, so they come again, with each record's number in place of the @.
    tails = [json.dumps(record())[1:] for _ in range(1000)]
    with open(name, "w") as file:
        for i in range(records):
            own = f'"doc_id": {i}, "seconds": {3 * rng.random():.3f}, "acc": {float(rng.random() < 0.7)}'
            file.write(f"{{{own}, {tails[i % len(tails)].replace('@', str(i))}\n")


write_tables()
write_log("losses.jsonl", ROWS, 115)
write_log("tenfold.jsonl", TIMES * ROWS, 115)
write_log("wordy.jsonl", ROWS, 460)
