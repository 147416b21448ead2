"""The stages, seeded and resumable, on as many devices as `accelerate launch` is given."""

from collections import defaultdict
from pathlib import Path
from random import Random

import torch
from accelerate import Accelerator
from peft.helpers import disable_input_dtype_casting
from tqdm import tqdm

from ..loop import fast_arithmetic, rate_at
from .lessons import Syllabus
from .student import Stage, Student

_GUIDED_SHARE = 0.12  # of the steps with latents; it is kept short, since targets give much of the answer away
_SAVE_EVERY = 50


def stage_at(step: int, steps: int, text_share: float) -> Stage:
    first = round(text_share * steps)
    return "text" if step < first else "guided" if step < first + _GUIDED_SHARE * (steps - first) else "feedback"


def train(
    student: Student, syllabus: Syllabus, accelerator: Accelerator, checkpoint: Path, steps: int, rate: float, seed: int
) -> None:
    torch.set_flush_denormal(True)
    learnt = {name: weight for name, weight in student.named_parameters() if weight.requires_grad}
    shared, done = accelerator.prepare(student), 0
    optimiser = torch.optim.AdamW(learnt.values(), rate, (0.9, 0.99), weight_decay=0.05, fused=True)
    if checkpoint.exists():
        done, weights, moments = torch.load(checkpoint, map_location=accelerator.device)
        student.load_state_dict(weights, strict=False)
        optimiser.load_state_dict(moments)
    recent: dict[str, float] = defaultdict(float)
    is_main = accelerator.is_main_process
    progress = tqdm(range(done, steps), checkpoint.stem, initial=done, total=steps, mininterval=5, disable=not is_main)
    for step in progress:
        chance = Random(f"{seed} {step} {accelerator.process_index}")
        with fast_arithmetic(), disable_input_dtype_casting(student):
            losses = shared(syllabus.lessons(step, chance), stage_at(step, steps, student.method.text_share))
        accelerator.backward(sum(losses.values()))
        torch.nn.utils.clip_grad_norm_(learnt.values(), 1)
        optimiser.param_groups[0]["lr"] = rate * rate_at(step, steps)
        optimiser.step()
        optimiser.zero_grad()
        for name, loss in losses.items():
            recent[name] += (loss.item() - recent[name]) * max(0.02, 1 / (step - done + 1))
        progress.set_postfix(recent, refresh=False)
        if is_main and ((step + 1) % _SAVE_EVERY == 0 or step + 1 == steps):
            torch.save([step + 1, learnt, optimiser.state_dict()], checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
