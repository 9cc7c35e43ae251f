"""A kind of contract for `lint-imports`, whose own kinds cannot say "the standard library"."""

import sys

from importlinter import Contract, ContractCheck, fields, output


class ImportsOnly(Contract):
    """`package` imports nothing but itself, the standard library and the top-level packages in `allowed`."""

    package = fields.StringField()
    allowed = fields.ListField(subfield=fields.StringField())

    def check(self, graph, verbose):
        inside = {self.package, *graph.find_descendants(self.package)}
        permitted = {*inside, *self.allowed, *sys.stdlib_module_names}
        strays = [
            f"{module} -> {imported}"
            for module in sorted(inside)
            for imported in sorted(graph.find_modules_directly_imported_by(module) - permitted)
        ]
        return ContractCheck(kept=not strays, metadata={"strays": strays})

    def render_broken_contract(self, check):
        for stray in check.metadata["strays"]:
            output.print_error(stray)
