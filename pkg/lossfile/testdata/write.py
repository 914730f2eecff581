"""Writes the fixtures with NumPy, pandas, pyarrow and DuckDB. Run it in this folder.

A file's name starts with the table that it holds; fixtures_test.go has the same formulas.
"""
import datetime
import decimal
import gzip
import json

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

i, j = np.ogrid[:12, :3]
real = ((7 * i + 3 * j + 1) % 17) / 16  # exact in float16
binary = real > 0.5
names = ["small", "medium", "large"]
frame = pd.DataFrame(real, columns=names)

for code in ["<f8", ">f8", "<f4", ">f4", "<f2", ">f2", "|b1", "|i1", "|u1", "<i2", ">u2", ">i4", "<u4", "<i8", ">u8"]:
    table, values = ("real", real) if "f" in code else ("binary", binary)
    for order in "CF":
        endian = "big-" if code[0] == ">" else ""
        np.save(f"losses/{table}-{endian}{code[1:]}-{order}.npy", np.array(values, dtype=code, order=order))
for major in (2, 3):
    with open(f"losses/real-version{major}.npy", "wb") as file:
        np.lib.format.write_array(file, real, version=(major, 0))
with gzip.GzipFile("losses/real.npy.gz", "wb", mtime=0) as file:
    np.save(file, real)
np.save("losses/column.npy", real[:, 0])
np.save("losses/real-transposed.npy", np.ascontiguousarray(real.T))
np.savez("losses/real-stored.npz", real)
np.savez_compressed("losses/real-deflated.npz", losses=real)
np.savez("losses/real-several.npz", labels=np.arange(12), losses=real)

np.savetxt("losses/real-savetxt.txt", real)
np.savetxt("losses/real-savetxt.txt.gz", real)
np.savetxt("losses/real-named-savetxt.csv", real, delimiter=",", fmt="%g", header=",".join(names))
np.savetxt("losses/binary-savetxt.txt", binary, fmt="%d")
np.savetxt("losses/column-savetxt.txt", real[:, 0])

frame.to_csv("losses/real-named-index.csv")
frame.to_csv("losses/real-named.csv", index=False)
frame.to_csv("losses/real-named.csv.gz", compression={"method": "gzip", "mtime": 0})
frame.to_csv("losses/real-named-tabs.tsv", sep="\t")
frame.to_csv("losses/real-named-spaces.txt", sep=" ")
frame.to_csv("losses/real-named-german.csv", sep=";", decimal=",", encoding="utf-8-sig", lineterminator="\r\n")
frame.to_csv("losses/real-named-utf16.tsv", sep="\t", encoding="utf-16", index=False)
frame.to_csv("losses/real-named-quoted.csv", quoting=1)
frame.to_csv("losses/real-named-quoted-commas.csv", decimal=",")
frame.to_csv("losses/real-index-only.csv", header=False)
frame.to_string("losses/real-named-printed.txt")
frame.reset_index().to_csv("losses/real-named-reset.csv")
frame.rename_axis("example").to_csv("losses/real-named-axis.csv")
frame.set_axis([40, 7, 1, 0, 93, 5, 6, 12, 11, 3, 2, 8]).to_csv("losses/real-named-shuffled-index.csv")
pd.concat([frame[:6], frame[6:].reset_index(drop=True)]).to_csv("losses/real-named-concatenated.csv")
frame.set_axis(pd.date_range("2024-01-01", periods=12)).to_csv("losses/real-named-dates.csv")
labelled = frame.set_axis([f"img_{k}.png" for k in range(12)])
labelled.to_csv("losses/real-named-labelled.csv")
frame.set_axis(pd.MultiIndex.from_product([range(3), range(4)])).to_csv("losses/real-named-two-levels.csv")
again = pd.read_csv("losses/real-named-index.csv")
again.to_csv("losses/real-named-round-trip.csv")
frame.T.to_csv("losses/real-named-transposed.csv")
pd.DataFrame(real).to_csv("losses/real-numbered-index.csv")
pd.DataFrame(real).to_csv("losses/real-numbered.csv", index=False)
pd.DataFrame(binary).to_csv("losses/binary-truths.csv")
pd.DataFrame(binary.astype(int)).to_csv("losses/binary-numbered.csv", index=False)
pd.Series(real[:, 0]).to_csv("losses/column-series.csv")
pd.Series(real[:, 0], name="loss").to_csv("losses/column-german.csv", sep=";", decimal=",", index=False)

for codec in ["snappy", "gzip", "zstd", "brotli", "lz4", None]:
    frame.to_parquet(f"losses/real-named-{codec}.parquet".lower(), compression=codec)
frame.astype({"small": "float16", "medium": "float32"}).to_parquet("losses/real-named-narrow.parquet")
frame.to_parquet("losses/real-named-groups.parquet", row_group_size=5, data_page_version="2.0", use_dictionary=False)
patients = frame.set_axis([40, 7, 1, 0, 93, 5, 6, 12, 11, 3, 2, 8])
patients.rename_axis("patient").to_parquet("losses/real-named-index.parquet")
labelled.to_parquet("losses/real-named-labelled.parquet")
frame.reset_index().to_parquet("losses/real-named-reset.parquet")
again.to_parquet("losses/real-named-round-trip.parquet")
frame.T.to_parquet("losses/real-named-transposed.parquet")
mixed = pd.DataFrame(binary, columns=names).astype({"medium": "uint8", "large": "Int64"})
mixed.to_parquet("losses/binary-named.parquet")
arrow = pa.table(dict(zip(names, real.T, strict=True)))
pq.write_table(arrow, "losses/real-named-arrow.parquet")
pq.write_table(arrow, "losses/real-named-split.parquet", use_dictionary=False, use_byte_stream_split=True)
pq.write_table(pa.Table.from_pandas(patients).replace_schema_metadata(), "losses/real-named-bare-index.parquet")
pq.write_table(pa.Table.from_pandas(mixed), "losses/binary-named-version2.parquet", data_page_version="2.0",
               use_dictionary=False, column_encoding={"medium": "DELTA_BINARY_PACKED"}, write_page_checksum=True)
duckdb.sql("""copy (select small::decimal(5, 4) as small, medium::decimal(18, 10) as medium,
    large::varchar::decimal(38, 30) as large from frame) to 'losses/real-named-decimal.parquet'""")
with open("losses/real-lists.json", "w") as file:
    json.dump(real.tolist(), file)
with open("losses/column.json", "w") as file:
    json.dump(real[:, 0].tolist(), file, indent=1)

# Each log has the first column of `real` in metrics.loss, for six examples that come twice.
log = [
    {
        "doc_id": k % 6,
        "answer": f'Step 1, "{k}" | 2\n' * 3 + "\\",
        "choices": ["a", {"b": [k, None]}],
        "seconds": 2.5 + k,
        "logprob": -np.inf,
        "metrics": {"loss": real[k, 0], "wrong": bool(binary[k, 0])},
    }
    for k in range(12)
]
lines = "".join(json.dumps(record) + "\n" for record in log)
with open("logs/log.jsonl", "w") as file:
    file.write(lines)
with gzip.GzipFile("logs/log.jsonl.gz", "wb", mtime=0) as file:
    file.write(lines.encode())
with open("logs/log.json", "w") as file:
    json.dump(log, file, indent=1)
flat = pd.json_normalize(log)
flat.to_csv("logs/log.csv")
flat.to_csv("logs/log-pipes.txt", sep="|", index=False)
flat.to_json("logs/log-flat.json", orient="records")
stored = pa.Table.from_pylist([{**record, "choices": [1, 2]} for record in log])
stored = stored.append_column("at", pa.array(pd.date_range("2024-01-01", periods=12)))
stored = stored.append_column("error", pa.nulls(12)).append_column("code", pa.array(12 * [b"\x00<"], pa.binary(2)))
pq.write_table(stored, "logs/log.parquet", row_group_size=5)
duckdb.sql("copy (from stored) to 'logs/log-duckdb.parquet'")

weights = pd.Series([0.125, 0.5, 0.375], index=names)
np.save("weights/vector.npy", weights.to_numpy(dtype="float32"))
np.savez("weights/row.npz", weights.to_numpy()[None])
np.savetxt("weights/column.txt", weights)
np.savetxt("weights/row.csv", weights.to_numpy()[None], delimiter=",")
weights.to_csv("weights/series.csv")
weights.to_csv("weights/series-no-index.csv", index=False)
weights.sort_values().to_csv("weights/sorted-by-weight.csv", header=False)
weights.reset_index(drop=True).sort_values().to_csv("weights/sorted-positions.csv")
weights.sort_index().to_frame("weight").to_csv("weights/german.csv", sep=";", decimal=",")
weights.sort_index().to_frame().T.to_csv("weights/named-row.csv", index=False)
weights.sort_index().to_frame("weight").to_parquet("weights/sorted-by-name.parquet")
ranked = weights.sort_values(ascending=False).rename_axis("model").reset_index(name="w")
ranked.to_csv("weights/counter-and-names.csv")
ranked.to_parquet("weights/names-in-a-column.parquet")
ranked.to_json("weights/records.json", orient="records")
weights.sort_index().to_json("weights/object.json")
weights.reset_index(drop=True)[::-1].to_frame("w").to_parquet("weights/reversed-range.parquet")

holed = frame.copy()
holed.iloc[4, 1] = np.nan
holed.to_csv("refused/nan.csv")
holed.to_parquet("refused/nan.parquet")
np.save("refused/nan.npy", holed.to_numpy())
np.save("refused/pickled.npy", real.astype(object))
np.save("refused/complex.npy", real.astype(complex))
np.save("refused/fields.npy", frame.to_records(index=False))
np.save("refused/cube.npy", real.reshape(2, 6, 3))
np.save("refused/scalar.npy", 0.5)
np.save("refused/empty.npy", real[:0])
np.save("refused/rounded.npy", np.array([0.5, 1.0000001], dtype="float32"))
with open("refused/appended.npy", "wb") as file:
    np.save(file, real)
    np.save(file, real)
frame.to_pickle("refused/frame.pkl")
pd.Series(real[:, 0]).to_csv("refused/series.csv", index=False)
pd.DataFrame({"losses": list(real)}).to_parquet("refused/lists.parquet")
pq.write_table(pa.table({"loss": [0.5], "day": [datetime.date(1970, 1, 1)]}), "refused/date.parquet")
pq.write_table(pa.table({"code": pa.array([b"\x00<"], pa.binary(2))}), "refused/bytes.parquet")
pq.write_table(pa.table({"loss": [0.5], "error": pa.nulls(1)}), "refused/null.parquet")
pq.write_table(pa.table({"loss": pa.array([None], pa.float32())}), "refused/empty-page.parquet",
               data_page_version="2.0", use_dictionary=False)
pq.write_table(pa.table({"loss": [decimal.Decimal("-0.01")]}), "refused/negative-decimal.parquet")
frame.to_json("refused/by-column.json")
