"""Writes one graph with pyarrow, pandas, NetworkX and igraph, or reads what grb made of it. See ../interop."""

import datetime
import decimal
import json
import lzma
import sys
import zipfile
from pathlib import Path

import igraph
import networkx
import pandas
import pyarrow
import pyarrow.dataset
import pyarrow.feather
import pyarrow.parquet

SOURCES = ["007", "Zoë <&>", "7", "=a,\"b\"", "7"]
TARGETS = ["Zoë <&>", "7", "007", "東京", "東京"]
WEIGHTS = [1.5, 2.0, 3.0, 4.0, -5.0]
EDGES = set(zip(SOURCES, TARGETS, WEIGHTS, strict=True))


def write(folder: Path) -> None:
    """Every file in the folder `same` holds EDGES."""
    same = folder / "same"
    same.mkdir()
    days = [datetime.datetime(2024, 1, day, tzinfo=datetime.UTC) for day in range(1, 6)]
    table = pyarrow.table({"when": days, "src": SOURCES, "dst": TARGETS, "weight": WEIGHTS, "tags": [[1], [], None, [2, 3], [4]]})
    coded = table.set_column(1, "src", table["src"].dictionary_encode()).set_column(2, "dst", table["dst"].cast(pyarrow.large_string()))
    pyarrow.parquet.write_table(table, same / "plain.parquet")
    pyarrow.parquet.write_table(coded, same / "coded.parquet", compression="zstd", row_group_size=2, data_page_version="2.0")
    pyarrow.parquet.write_table(table, same / "spark.parquet", use_dictionary=False, compression="gzip", use_deprecated_int96_timestamps=True)
    pyarrow.dataset.write_dataset(table, same / "parts", format="parquet", max_rows_per_file=2, max_rows_per_group=2)
    (same / "parts" / "_SUCCESS").touch()
    pyarrow.feather.write_feather(coded, same / "coded.feather", chunksize=2)
    with pyarrow.ipc.new_stream(same / "stream.arrows", table.schema) as stream:
        stream.write_table(table)
    frame = pandas.DataFrame({"when": days, "source": pandas.Categorical(SOURCES), "target": TARGETS, "weight": WEIGHTS}, index=[9, 3, 5, 1, 4])
    frame.to_parquet(same / "pandas.parquet")
    frame.to_json(same / "pandas.jsonl", orient="records", lines=True, date_format="iso")
    frame.to_csv(same / "pandas.csv.zip", index=False)
    (same / "pandas.jsonl.xz").write_bytes(lzma.compress((same / "pandas.jsonl").read_bytes()))
    with zipfile.ZipFile(same / "download.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("data/README.txt", "about")
        archive.write(same / "plain.parquet", "data/graph.parquet")
    graph = networkx.DiGraph()
    for source, target, weight, day in zip(SOURCES, TARGETS, WEIGHTS, days, strict=True):
        graph.add_edge(source, target, weight=int(weight) if weight.is_integer() else weight, when=day.isoformat())
    networkx.write_graphml(graph, same / "networkx.graphml")
    rows = zip(SOURCES, TARGETS, WEIGHTS, [day.isoformat() for day in days], strict=True)
    igraph.Graph.TupleList(rows, directed=True, edge_attrs=["weight", "when"]).write_graphml(str(same / "igraph.graphml"))

    large = pyarrow.array([2**64 - 1, 2], pyarrow.uint64())
    whole = pyarrow.array([decimal.Decimal(-3), decimal.Decimal(10**30)], pyarrow.decimal128(38, 0))
    numbers = pyarrow.table({"src": large, "dst": whole, "w": pyarrow.array([0.1, 2], pyarrow.float32())})
    pyarrow.parquet.write_table(numbers, folder / "numbers.parquet")
    pyarrow.feather.write_feather(numbers, folder / "numbers.arrow")
    holes = pyarrow.table({"src": [1, 2, 3], "dst": [2, 3, None]})
    pyarrow.parquet.write_table(holes, folder / "null.parquet", row_group_size=2)
    pyarrow.feather.write_feather(holes, folder / "null.arrow", chunksize=2)


def read(folder: Path) -> None:
    """Prints whether each graph is EDGES, and each table of results."""
    found: dict[str, object] = {}
    for name, frame in {
        "parquet": pandas.read_parquet(folder / "graph.parquet"),
        "arrow": pandas.read_feather(folder / "graph.arrow"),
        "jsonl": pandas.read_json(folder / "graph.jsonl", lines=True, dtype=False),
    }.items():
        found[name] = set(frame.itertuples(index=False, name=None)) == EDGES
    found["networkx"] = set(networkx.read_graphml(folder / "graph.graphml").edges(data="weight")) == EDGES
    graph = igraph.Graph.Read_GraphML(str(folder / "graph.graphml"))
    found["igraph"] = {(graph.vs[e.source]["id"].replace("&#38;", "&"), graph.vs[e.target]["id"].replace("&#38;", "&"), e["weight"]) for e in graph.es} == EDGES
    found["result"] = pyarrow.parquet.read_table(folder / "result.parquet").to_pydict()
    found["attribute"] = dict(networkx.read_graphml(folder / "result.graphml").nodes(data="community"))
    print(json.dumps(found))


if __name__ == "__main__":
    {"write": write, "read": read}[sys.argv[1]](Path(sys.argv[2]))
