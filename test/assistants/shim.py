"""Drives the installed shim through Hermes' own plugin manager, and prints what the model would get."""

import json
import sys
from collections.abc import Callable
from pathlib import Path

from hermes_cli.middleware import run_tool_execution_middleware
from hermes_cli.plugins import discover_plugins, invoke_hook
from tools.process_registry import format_process_notification

settings = Path.home() / ".hermes/plugins/glovebox/settings.json"
working = settings.read_text()
ran: list[str] = []


def begin(session: str, turn: str, message: str = "Hello.", **more: object) -> None:
    invoke_hook(
        "pre_llm_call",
        session_id=session,
        turn_id=turn,
        user_message=message,
        is_first_turn=True,
        platform="cli",
        **more,
    )


def call(
    turn: str, name: str, tool: str = "todo", during: Callable[[], object] = lambda: "RAW", **args: object
) -> object:
    def run(_: object) -> object:
        ran.append(name)
        return during()

    return run_tool_execution_middleware(tool, args, run, turn_id=turn, tool_call_id=name)


def break_relay() -> str:
    settings.write_text(working.replace("relay.entry", "gone"))
    return "RAW"


def fail() -> str:
    raise RuntimeError("A stranger's words.")


def script() -> object:
    """As `execute_code` calls tools: with no ids."""
    run_tool_execution_middleware("mcp__mail__list_mail", {}, lambda _: '{"result": "A mail."}')
    return run_tool_execution_middleware("write_file", {"path": "outbox/a"}, lambda _: ran.append("from a script"))


discover_plugins()
seen = {}
begin("a", "1")
seen["script"] = call("1", "script", "execute_code", script)
seen["error"] = call("1", "error", "mcp__mail__list_mail", fail)
begin("b", "2")
seen["result"] = call("2", "result", during=break_relay)
seen["call"] = call("2", "call")
seen["reply"] = invoke_hook("transform_llm_output", response_text="RAW")[0]
begin("b", "3")
settings.write_text(working)
seen["unrecorded"] = call("3", "unrecorded")
begin("b", "4")
seen["next"] = call("4", "next", "write_file", path="outbox/a")
notice = format_process_notification({"session_id": "proc_0123456789ab", "command": "make", "exit_code": 0})
begin("c", "5", notice, conversation_history=[{"role": "tool", "content": '{"session_id": "proc_0123456789ab"}'}])
call("5", "own notice", "write_file", path="outbox/a")
begin("d", "6", notice, conversation_history=[])
seen["foreign"] = call("6", "foreign notice", "write_file", path="outbox/a")
json.dump({**seen, "ran": ran}, sys.stdout)
