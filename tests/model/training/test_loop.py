"""A toy task: number words into German, in reverse order."""

import os
import random
import subprocess
import sys
import time

import pytest
import torch
from safetensors.torch import load_file

from headscope.model.errors import InputError
from headscope.model.loading import load
from headscope.model.training.evaluation import evaluate
from headscope.model.training.loop import train
from headscope.model.training.muon import Muon
from headscope.model.training.output import STATE_FILE
from headscope.model.training.pairs import read_pairs

NUMBERS = {
    "one": "eins",
    "two": "zwei",
    "three": "drei",
    "four": "vier",
    "five": "fünf",
    "six": "sechs",
}
RECIPE = """
source_language = "en"
target_language = "de"
[model]
d_model = 48
d_ff = 96
heads = 4
encoder_layers = 1
decoder_layers = 2
[training]
steps = 400
batch_tokens = 300
warmup_steps = 20
matrix_rate = 0.006
dropout = 0.02
save_every = 30
evaluate_every = 200
[augmentation]
subword_sampling = 0.05
"""


def command(folder, out):
    arguments = ["train", str(folder / "recipe.toml"), "--data", str(folder), "--out", str(out)]
    return [sys.executable, "-c", "import headscope; exit(headscope.main())", *arguments]


def start(folder, out, **streams):
    return subprocess.Popen(
        command(folder, out), env=os.environ | {"OMP_NUM_THREADS": "1"}, **streams
    )


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("toy"), random.Random(0)
    for name, count in (("train", 2500), ("dev", 20)):
        sentences = [rng.sample(list(NUMBERS), rng.randint(3, 5)) for _ in range(count)]
        rows = [
            f"{' '.join(s)}\t{' '.join(NUMBERS[word] for word in s[::-1])}\n" for s in sentences
        ]
        (folder / f"{name}.tsv").write_text("".join(rows), encoding="utf-8")
    (folder / "recipe.toml").write_text(RECIPE)
    with (folder / "log").open("w") as log:
        assert start(folder, folder / "whole", stdout=log, stderr=log).wait() == 0
    return folder


def test_it_learns_the_task_and_shows_progress(toy):
    assert evaluate(load(str(toy / "whole")), read_pairs(toy / "dev.tsv")).chrf > 95
    log = (toy / "log").read_text(encoding="utf-8")
    assert "400/400" in log
    assert "dev chrF" in log


@pytest.mark.slow
def test_a_killed_run_resumes_to_the_same_weights(toy):
    out = toy / "killed"
    process = start(toy, out, stderr=subprocess.DEVNULL)
    while not (out / STATE_FILE).exists():
        assert process.poll() is None
        time.sleep(0.02)
    process.kill()
    process.wait()
    stopped_at = torch.load(out / STATE_FILE)["progress"]["step"]
    assert 0 < stopped_at < 400

    resumed = start(toy, out, stderr=subprocess.PIPE, encoding="utf-8")
    progress = resumed.communicate()[1]
    assert f"{stopped_at}/400" in progress
    assert " 0/400" not in progress
    weights = [load_file(folder / "model.safetensors") for folder in (out, toy / "whole")]
    torch.testing.assert_close(*weights, atol=0, rtol=0)


def test_a_run_can_start_from_an_earlier_checkpoint(toy):
    further = RECIPE.replace("steps = 400", "steps = 2").replace("d_model = 48", "d_model = 8")
    (toy / "further.toml").write_text(f"start_from = '{toy / 'whole'}'{further}")
    continued = load(str(train(toy / "further.toml", toy, toy / "further")))
    assert evaluate(continued, read_pairs(toy / "dev.tsv")).chrf > 90


def test_another_recipe_does_not_overwrite_a_run(toy):
    (toy / "other.toml").write_text(RECIPE.replace("steps = 400", "steps = 500"))
    with pytest.raises(InputError, match="another recipe"):
        train(toy / "other.toml", toy, toy / "whole")


@pytest.mark.skipif(not hasattr(torch.optim, "Muon"), reason="this torch has no Muon")
def test_muon_matches_the_one_in_torch():
    torch.manual_seed(0)
    ours = torch.nn.Parameter(torch.randn(24, 16))
    theirs = torch.nn.Parameter(ours.detach().clone())
    optimisers = [
        Muon([ours], lr=0.1, weight_decay=0.1, dtype=torch.float32),
        torch.optim.Muon([theirs], lr=0.1, weight_decay=0.1, adjust_lr_fn="match_rms_adamw"),
    ]
    for _ in range(3):
        ours.grad = torch.randn(24, 16)
        theirs.grad = ours.grad.clone()
        for optimiser in optimisers:
            optimiser.step()
    torch.testing.assert_close(ours, theirs, atol=5e-3, rtol=0)  # theirs rounds to bfloat16
