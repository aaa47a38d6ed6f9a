"""Make docs/f1_and_speed.png from the README's table of figures."""

import re
from pathlib import Path

from matplotlib.figure import Figure

DOCS = Path(__file__).parent
ROW = re.compile(r"^\| ([^|:]+)[^|]* \| ([\d.]+) \| ([\d.]+) \| ([\d.]+)× \|$", re.MULTILINE)


def main() -> None:
    rows = ROW.findall((DOCS.parent / "README.md").read_text(encoding="utf-8"))
    figure = Figure(figsize=(8, 2.9), layout="constrained")
    for column, (axes, title) in enumerate(zip(figure.subplots(1, 2), ("FinRE", "SanWen"), strict=True)):
        for name, *scores, speed in rows:
            point, is_baseline = (float(speed), float(scores[column])), "BERT" in name
            axes.scatter(*point, color="dimgray" if is_baseline else "tab:blue")
            if is_baseline:
                offset, side = (0, -11), "center"
            else:
                offset, side = ((-6, 0), "right") if point[0] > 10 else ((6, 0), "left")
            axes.annotate(name, point, offset, textcoords="offset points", ha=side, va="center", size=8)
        axes.set(title=title, xscale="log", xlabel="Speed beside BERT-base, on FinRE", ylabel="Test F1")
        axes.xaxis.set_major_formatter("{x:g}×")
        axes.margins(0.17)
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(DOCS / "f1_and_speed.png", dpi=120)


if __name__ == "__main__":
    main()
