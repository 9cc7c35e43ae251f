"""What became of each job and crawler in a workflow run. The run's own status does not say."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Graph = Mapping[str, Any]


@dataclass(frozen=True)
class Node:
    id: str
    label: str
    state: str | None
    """None if it was not attempted."""
    error: str = ""

    @property
    def failed(self) -> bool:
        return self.state not in (None, "SUCCEEDED")


def outcomes(graphs: Sequence[Graph]) -> list[Node]:
    """Each node's last outcome, over a run and those that resumed it, oldest first.

    AWS does not say whether a resumed run's graph repeats the attempts that it kept, so this works either way.
    """
    known: dict[str, Node] = {}
    for graph in graphs:
        nodes = [_node(node) for node in graph.get("Nodes", []) if node["Type"] != "TRIGGER"]
        void = _downstream(graph, (node.id for node in nodes if node.state))
        known |= {node.id: node for node in nodes if node.state or node.id in void or node.id not in known}
    return list(known.values())


def first_failures(graph: Graph, nodes: Sequence[Node]) -> list[str]:
    """The ids to resume from. A node that ran because another failed must not be run again for its own sake."""
    failed = {node.id for node in nodes if node.failed}
    return sorted(failed - _downstream(graph, failed) or failed)


def _node(node: Mapping[str, Any]) -> Node:
    attempts = node.get("JobDetails", {}).get("JobRuns") or node.get("CrawlerDetails", {}).get("Crawls") or [{}]
    last = max(attempts, key=lambda each: (started(each), each.get("Attempt", 0)))
    state = last.get("JobRunState") or last.get("State")
    return Node(node["UniqueId"], f"{node['Type'].lower()} {node['Name']}", state, last.get("ErrorMessage", ""))


def started(run: Mapping[str, Any]) -> float:
    return float(run["StartedOn"].timestamp()) if "StartedOn" in run else 0.0


def _downstream(graph: Graph, ids: Iterable[str]) -> set[str]:
    found: set[str] = set()
    front = set(ids)
    while front := {edge["DestinationId"] for edge in graph.get("Edges", []) if edge["SourceId"] in front} - found:
        found |= front
    return found
