"""Training with a CUDA GPU and without, on one machine.

python -m benchmarks.gpu --data FOLDER
"""

import argparse
import os
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch

from benchmarks.common import print_table
from benchmarks.libraries import timed
from benchmarks.splits import imported
from bookwheel.progress import silent
from bookwheel_trainer import cluster
from bookwheel_trainer.accuracy import hits_of, ndcg
from bookwheel_trainer.models.names import trainer_named

CASES = {"goodbooks": ("blend", "lightgcn-bpr"), "gowalla": ("lightgcn",), "simulated": ("blend",)}


def measure(case, model, device):
    """The seconds of the whole command and of the fit alone, and nDCG@10 before any guard."""
    with patch.dict(os.environ, {"CUDA_VISIBLE_DEVICES": ""} if device == "cpu" else {}):
        command = timed(case.settings, "train", "--model", model).seconds
    with patch.object(cluster, "device", lambda: torch.device(device)):
        started = time.perf_counter()
        fitted = trainer_named(model).fit(case.data, silent)
        fit = time.perf_counter() - started
    patrons, wanted = case.held_out
    hits = hits_of(list(fitted.top_n(patrons, 10)), wanted, 10)
    return command, fit, ndcg(hits, np.array([*map(len, wanted)])).mean()


def rows(data_folder):
    for name, models in CASES.items():
        with imported(name, data_folder) as case:
            for model in models:
                gpu, cpu = (measure(case, model, device) for device in ("cuda", "cpu"))
                times = (
                    f"{g:.1f} s, {c:.1f} s: {c / g:.1f}x"
                    for g, c in zip(gpu[:2], cpu[:2], strict=True)
                )
                yield name, model, *times, f"{gpu[2]:.4f}, {cpu[2]:.4f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    torch.ones(1, device="cuda")  # starting CUDA is on the clock only in the whole command
    machine = f"{torch.cuda.get_device_name()} and {torch.get_num_threads()} threads"
    header = (machine, "model", "whole `train`: GPU, CPU", "the fit alone", "nDCG@10")
    print_table(header, rows(parser.parse_args().data))
