"""Turns Redshift statements into plans for PostgreSQL. A statement that is not known here is refused."""

from functools import lru_cache

from .copy_options import read_copy
from .plan import PostgresPlan
from .queries import QueryRewriter
from .tables import alter_table, create_table
from .tokens import (
    Reader,
    SqlError,
    Tokens,
    find,
    literal,
    long_names,
    render,
    split,
    syntax_error,
    tokenize,
    unquote,
)

Parameters = tuple[tuple[str, str], ...]

_TRANSACTION_VERBS = {"begin": "begin", "start": "begin", "commit": "commit", "end": "commit", "abort": "rollback"}
_SHARED_SETTINGS = ("search_path", "timezone", "time zone", "datestyle", "statement_timeout", "application_name")
_INERT_SETTINGS = (
    "query_group",
    "wlm_query_slot_count",
    "enable_result_cache_for_session",
    "analyze_threshold_percent",
)


@lru_cache(maxsize=512)
def translate(sql: str, parameters: Parameters, missing_functions: frozenset[str]) -> list[PostgresPlan]:
    """A plan for each statement in the text. `missing_functions` are PostgreSQL's that Redshift lacks."""
    plans = []
    for tokens in filter(None, split(tokenize(sql, dict(parameters)), ";")):
        queries = QueryRewriter(missing_functions)
        plan = _plan(Reader(tokens), queries)
        if queries.start_navigating():
            plan = _plan(Reader(tokens), queries)
        queries.check_leader_only()
        if parameters and plan.verb in ("copy", "create", "alter"):
            raise syntax_error("$1")
        plan.relations = queries.relations
        if plan.verb.startswith(("create", "alter")):
            plan.follow_ups += [
                f"INSERT INTO pg_redshift.long_names VALUES ({literal(short)}, {literal(whole)})"
                for short, whole in long_names(plan.sql).items()
            ]
        plans.append(plan)
    return plans


def _plan(reader: Reader, queries: QueryRewriter) -> PostgresPlan:
    tokens = reader.tokens
    if reader.peek() in ("select", "with", "insert", "update", "delete", "("):
        return _query(reader, queries)
    verb = reader.word()
    match verb:
        case "merge":
            return _merge(reader, queries)
        case "copy":
            return PostgresPlan(verb, copy=read_copy(reader))
        case "create":
            return _create(reader, queries)
        case "alter" if reader.accept("table"):
            return alter_table(reader, queries)
        case "alter" | "drop" if reader.peek() in ("user", "group", "role", "default"):
            return PostgresPlan(verb, _access_control(tokens))
        case "grant" | "revoke":
            return PostgresPlan(verb, _access_control(tokens))
        case "alter" | "drop" if reader.peek() in ("table", "view", "materialized", "schema"):
            return PostgresPlan(verb, render(tokens))
        case "comment" | "refresh" | "show" | "reset":
            return PostgresPlan(verb, render(tokens))
        case "lock" | "truncate":
            reader.accept("table")
            reader.path()
            while verb == "lock" and reader.accept(","):
                reader.path()
            reader.expect_end()
            return PostgresPlan(verb, render(tokens))
        case "begin" | "start" | "commit" | "end" | "abort" | "rollback":
            reader.accept("work", "transaction")
            if verb not in ("begin", "start"):
                reader.expect_end()
            verb = _TRANSACTION_VERBS.get(verb, verb)
            return PostgresPlan(verb, f"{verb} {'read only' if 'only' in tokens else ''}")
        case "analyze" | "vacuum":
            reader.accept("full", "sort only", "delete only", "reindex", "recluster", "verbose")
            table = ".".join(reader.path()) if reader.peek() not in ("", "to") else ""
            return PostgresPlan(
                verb, table and f"analyze {table}", outside_transaction="VACUUM" if verb == "vacuum" else ""
            )
        case "set":
            reader.accept("session", "local")
            if reader.accept(*_INERT_SETTINGS):
                return PostgresPlan(verb)
            if reader.accept(*_SHARED_SETTINGS):
                return PostgresPlan(verb, render(tokens))
            raise SqlError(f'unrecognized configuration parameter "{reader.peek()}"')
        case "explain":
            reader.accept("verbose")
            return PostgresPlan(verb, f"explain {_query(Reader(reader.until()), queries).sql}")
        case "unload" | "call" | "prepare" | "execute" | "declare":
            raise SqlError(f"the sandbox does not emulate {verb.upper()}")
    raise syntax_error(verb)


def _query(reader: Reader, queries: QueryRewriter) -> PostgresPlan:
    tokens = reader.until("select", "insert", "update", "delete", "merge")
    verb = reader.accept("insert", "update", "delete", "merge") or "select"
    if verb == "merge" or (verb == "insert" and tokens):
        raise syntax_error(verb)
    if verb != "select":
        if verb == "insert":
            reader.expect("into")
        reader.accept("from")
        start = reader.position
        queries.note_relation(reader)
        if verb == "delete" and reader.peek() not in ("", "using", "where"):
            raise syntax_error(reader.peek())
        tokens += {"insert": ["insert", "into"], "update": ["update"], "delete": ["delete", "from"]}[verb]
        tokens.append(render(reader.tokens[start : reader.position]))
    return PostgresPlan(verb, render(queries.rewrite(tokens + reader.until())))


def _merge(reader: Reader, queries: QueryRewriter) -> PostgresPlan:
    reader.expect("into")
    target_at = reader.position
    path = reader.path()
    target = ".".join(path)
    reader.expect("using")
    source = render(queries.rewrite(["select", "*", "from", *reader.until("on")])[3:])
    if [unquote(part) for part in path] in queries.relations:
        raise SqlError("Source relation in MERGE statement cannot be or read the target table")
    queries.note_relation(Reader(reader.tokens, target_at))
    reader.expect("on")
    condition = render(queries.rewrite(_until_clause(reader)))
    if " = " not in condition:
        raise SqlError("MERGE needs an equality between source and target columns in its ON clause")
    head = f"merge into {target} using {source} on {condition} when matched then"
    if reader.accept("remove duplicates"):
        reader.expect_end()
        same_columns = f"select * from {target} union all select * from {source} limit 0"
        return PostgresPlan("merge", f"{same_columns}; {head} delete; insert into {target} select * from {source}")
    for word in ("when", "matched", "then"):
        reader.expect(word)
    action = reader.expect("update set", "delete")
    assignments = render(queries.rewrite(_until_clause(reader)))
    for word in ("when", "not", "matched", "then", "insert"):
        reader.expect(word)
    columns = f"({', '.join(reader.names())})" if reader.peek() == "(" else ""
    reader.expect("values")
    values = render(queries.rewrite(reader.group()))
    reader.expect_end()
    return PostgresPlan(
        "merge", f"{head} {action} {assignments} when not matched then insert {columns} values ({values})"
    )


def _until_clause(reader: Reader) -> Tokens:
    """Read up to MERGE's next clause, past the WHEN of any CASE."""
    start = reader.position
    while reader.peek() and not any(
        Reader(reader.tokens, reader.position).accept(clause)
        for clause in ("when matched", "when not matched", "remove duplicates")
    ):
        reader.position = find(reader.tokens, ("when", "remove"), reader.position + 1)
    return reader.tokens[start : reader.position]


def _create(reader: Reader, queries: QueryRewriter) -> PostgresPlan:
    tokens = reader.tokens
    reader.accept("local")
    if phrase := reader.accept("table", "temp table", "temporary table"):
        return create_table(reader, queries, temporary=phrase != "table")
    if phrase := reader.accept("view", "or replace view", "materialized view"):
        name = ".".join(reader.path())
        columns = f"({', '.join(reader.names())})" if reader.peek() == "(" else ""
        if phrase == "materialized view":
            reader.until("as")
        reader.expect("as")
        query = reader.until()
        late = query[-4:] == ["with", "no", "schema", "binding"]
        definition = f"{columns} as {render(queries.rewrite(query[:-4] if late else query))}"
        follow_ups = [f"SELECT pg_redshift.unbind({literal(name)}::regclass, {literal(definition)})"] if late else []
        return PostgresPlan("create", f"create {phrase} {name} {definition}", follow_ups)
    if reader.accept("schema"):
        return PostgresPlan("create", render(tokens[: find(tokens, ["quota"], 3)]))
    if reader.accept("database"):
        return PostgresPlan("create", f"create database {reader.name()}", outside_transaction="CREATE DATABASE")
    if reader.peek() in ("user", "group", "role"):
        if reader.peek() == "user" and "password" not in tokens:
            raise SqlError("CREATE USER needs a PASSWORD, or PASSWORD DISABLE")
        return PostgresPlan("create", _access_control(tokens))
    raise SqlError(f'SQL command "CREATE {reader.peek().upper()}" is not supported')


def _access_control(tokens: Tokens) -> str:
    """Users and grants are recorded, though nobody logs in as them."""
    if "password" in tokens:
        at = tokens.index("password")
        tokens = [*tokens[: at + 1], "null", *tokens[at + 2 :]]
    dropped = ["createuser", "nocreateuser"] + (["role"] if tokens[0] in ("grant", "revoke") else [])
    return render(token for token in tokens if token not in dropped)
