"""A file that holds only `.model` cards, as manufacturers publish them."""

from dataclasses import dataclass

from ..errors import UnreadableInput
from .kinds import KINDS
from .model import Circuit, Part
from .names import listed
from .spice_cards import Scope, read_deck
from .spice_models import own_model, semiconductor_kind
from .spice_numbers import Numbers


@dataclass(frozen=True)
class ModelFile:
    scope: Scope

    @classmethod
    def read(cls, text: str) -> "ModelFile | None":
        scope = read_deck(text).top
        return cls(scope) if scope.models else None

    def _modelled(self, part: Part, name: str) -> Part:
        with self.scope.models[name.lower()].blamed():
            model_type, parameters = own_model(name, Numbers(self.scope, {}))
        letter = KINDS[part.kind].spice.lower()
        # What a picture shows outranks the model's name.
        kind = part.kind if part.box or letter == "s" else semiconductor_kind(letter, name, model_type, parameters)
        return part.changed(kind=kind, model_parameters=parameters)

    def applied_to(self, circuit: Circuit) -> Circuit:
        users = {
            part.name: self._modelled(part, part.model)
            for part in circuit.parts
            if part.model and part.model.lower() in self.scope.models and KINDS[part.kind].spice in "DQMJS"
        }
        if not users:
            raise UnreadableInput(
                f"No part of the circuit uses a model in that file ({listed([*self.scope.models][:8])})."
            )
        settled = {name for name, part in users.items() if not part.box}
        doubts = [d for d in circuit.doubts if not (d.about == "kind" and set(d.parts) <= settled)]
        return circuit.changed(parts=[*(circuit.by_name | users).values()], doubts=doubts)
