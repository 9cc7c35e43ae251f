"""What the sandbox's services share of AWS's JSON protocol."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

Json = dict[str, Any]
Item = TypeVar("Item")


class AwsError(Exception):
    """An error as AWS would answer it: boto3 raises it as a `ClientError` with this code and message."""

    def __init__(self, code: str, message: str, status: int = 400, **details: str) -> None:
        super().__init__(f"{code}: {message}")
        self.code = code
        self.message = message
        self.status = status
        self.details = details


def invalid(message: str) -> AwsError:
    return AwsError("InvalidInputException", message)


class Registry(dict[str, Item]):
    """Glue resources of one kind, by name. Looking up a missing one is Glue's error."""

    def __init__(self, kind: str) -> None:
        super().__init__()
        self.kind = kind

    def __missing__(self, name: str) -> Item:
        raise AwsError("EntityNotFoundException", f"{self.kind} with name {name} not found")

    def add(self, name: str, item: Item) -> None:
        if name in self:
            raise AwsError("AlreadyExistsException", f"{self.kind} with name {name} already exists")
        self[name] = item

    def require(self, name: str) -> None:
        """For a resource that a request only refers to, where Glue's error is another."""
        if name not in self:
            raise invalid(f"{self.kind} with name {name} does not exist")

    def batch(self, names: list[str], show: Callable[[Item], Json]) -> Json:
        return {
            f"{self.kind}s": [show(self[name]) for name in names if name in self],
            f"{self.kind}sNotFound": [name for name in names if name not in self],
        }

    def remove(self, name: str) -> None:
        if self.pop(name, None) is None:
            self.__missing__(name)


def page(field: str, items: Sequence[Item], request: Json, show: Callable[[Item], Any], size: int = 100) -> Json:
    """The page of `items` that the request asks for, under the reply's `field`."""
    token = request.get("NextToken") or "0"
    if not token.isdecimal():
        raise invalid("Invalid NextToken")
    start = int(token)
    end = start + request.get("MaxResults", size)
    reply: Json = {field: [show(item) for item in items[start:end]]}
    if end < len(items):
        reply["NextToken"] = str(end)
    return reply


def present(**members: Any) -> Json:
    """AWS leaves out a member that has no value."""
    return {name: value for name, value in members.items() if value is not None}


def check_limits(shape: Any, value: Any, where: str) -> None:
    """Refuse what botocore's model forbids but its clients send anyway: maximums and values outside an enum."""
    size = len(value) if isinstance(value, str | list | dict) else value
    if "max" in shape.metadata and size > shape.metadata["max"]:
        raise AwsError("ValidationException", f"Value at '{where}' exceeds the maximum of {shape.metadata['max']}")
    if shape.metadata.get("enum") and value not in shape.metadata["enum"]:
        raise AwsError("ValidationException", f"Value '{value}' at '{where}' is not one of {shape.metadata['enum']}")
    if shape.type_name == "structure":
        for name in value.keys() & shape.members.keys():
            check_limits(shape.members[name], value[name], name)
    elif shape.type_name == "list":
        for member in value:
            check_limits(shape.member, member, where)
    elif shape.type_name == "map":
        for key, member in value.items():
            check_limits(shape.key, key, where)
            check_limits(shape.value, member, where)
