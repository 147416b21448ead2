"""Train Circuit-MLLM: python -m wiresight.training.mllm --data FOLDER --fonts FOLDER --out FOLDER"""

import hashlib
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import torch
import typer
from accelerate import Accelerator, DistributedDataParallelKwargs

from ...evals.pages.lettering import Fonts
from ...serving.arithmetic import FASTEST
from ...serving.checkpoints import load_whole, with_latent_tokens
from ..manifest import MANIFEST, record_checksums
from . import examples
from .experts import DINO, EXPERTS, Experts
from .lessons import Syllabus
from .schedule import train
from .student import Method, Student

Expert = StrEnum("Expert", EXPERTS)


def _short(*settings: object) -> str:
    """Names what a run keeps, so that a run with other settings does not take it up."""
    return hashlib.sha256(repr(settings).encode()).hexdigest()[:8]


def main(
    out: Annotated[Path, typer.Option(help="The folder for the adapter.")],
    base: Annotated[str, typer.Option(help="A backbone's name or folder.")] = "HuggingFaceTB/SmolVLM-256M-Instruct",
    data: Annotated[Path | None, typer.Option(exists=True, help="Real pictures, as */images/*.")] = None,
    fonts: Annotated[Path | None, typer.Option(exists=True, help="The folder that scripts/fetch-fonts fills.")] = None,
    pages: Annotated[int, typer.Option(help="Pages to generate; those with few names are dropped.")] = 1700,
    run: Annotated[Path, typer.Option(help="Holds features and checkpoints; a run resumes from them.")] = Path("runs"),
    steps: Annotated[int, typer.Option(min=1)] = 1700,
    pictures: Annotated[int, typer.Option(min=1, help="For each step and device, with nine questions each.")] = 4,
    rate: float = 8e-4,
    rank: Annotated[int, typer.Option(min=1, help="LoRA's.")] = Method.rank,
    latents: Annotated[int, typer.Option(min=0, help="The paper's k. With 0 this is plain fine-tuning.")] = 4,
    alignment_weight: float = Method.alignment_weight,
    text_share: Annotated[float, typer.Option(min=0, max=0.9, help="Steps before latents.")] = Method.text_share,
    ordering: Annotated[bool, typer.Option(help="Order patches by topology, or else row by row.")] = True,
    without: Annotated[list[Expert] | None, typer.Option(help="Leave an expert out.")] = None,  # pyright: ignore
    dino: Annotated[str, typer.Option(help="DINOv2's name or folder.")] = DINO,
    seed: int = 0,
) -> None:
    accelerator = Accelerator(
        kwargs_handlers=[DistributedDataParallelKwargs(broadcast_buffers=False, find_unused_parameters=True)]
    )
    torch.manual_seed(seed)
    backbone = with_latent_tokens(load_whole(base, FASTEST), latents)
    backbone.model.to(accelerator.device)
    todo = list(examples.sources(data, Fonts.in_folder(fonts) if fonts else Fonts(), pages, seed))
    folder = run / f"pictures-{_short(base, dino, fonts)}"
    examples.encode(todo[accelerator.process_index :: accelerator.num_processes], backbone, Experts(dino), folder)
    accelerator.wait_for_everyone()
    if not (kept := examples.stored([name for name, _ in todo], folder)):
        raise typer.BadParameter("No picture is fit to train on. Give more --pages, or --data.")
    channels = {name: features.shape[1] for name, features in kept[0].expertise.items() if name not in (without or ())}
    method = Method(ordering, alignment_weight, rank, text_share)
    torch.manual_seed(seed)
    student = Student(backbone, method, channels)
    checkpoint = run / f"mllm-{_short(folder.name, len(kept), pictures, rate, latents, method, channels, seed)}.pt"
    train(student, Syllabus(kept, pictures), accelerator, checkpoint, steps, rate, seed)
    if accelerator.is_main_process:
        student.save(out, base)
        if (out.parent / MANIFEST).exists():
            record_checksums(out.parent)
    accelerator.end_training()


if __name__ == "__main__":
    typer.run(main)
