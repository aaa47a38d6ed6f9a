"""The plot that a run leaves: loss and validation F1 by epoch."""

from pathlib import Path

from matplotlib.figure import Figure


def plot_training(history: list[dict[str, float]], path: Path) -> None:
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    titles = {"loss": "Training loss", "eval_f1": "Validation F1"}
    for axes, (key, title) in zip(figure.subplots(1, 2), titles.items(), strict=True):
        points = [entry for entry in history if key in entry]
        axes.plot([entry["epoch"] for entry in points], [entry[key] for entry in points], marker=".")
        axes.set(title=title, xlabel="Epoch")
        axes.grid(alpha=0.3)
    figure.savefig(path, dpi=120)
