"""Glovebox's plugin for Hermes. `glovebox setup hermes` copies it here.

It gathers what only Hermes knows and hands each event to the guard. When a hook or a middleware raises, Hermes carries
on without it, so every one here catches all that it can raise and refuses instead.
"""

from __future__ import annotations

import json
import logging
import os
import subprocess
import uuid
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import host

Json = dict[str, Any]

PATIENCE_SECONDS = 200
MOST_REMEMBERED = 2000
UNRECORDED = "Glovebox could not record how this turn began."

log = logging.getLogger(__name__)


class GuardError(Exception):
    """The guard gave no answer. The text is safe for the model."""


@dataclass(frozen=True)
class Running:
    """The call that is under way in this context."""

    run: Json
    key: tuple[str, str]


# Hermes copies the context into its worker threads, so both reach a script's calls, which come with no session.
current_run: ContextVar[Json | None] = ContextVar("glovebox_run", default=None)
running: ContextVar[Running | None] = ContextVar("glovebox_call", default=None)

runs: dict[str, Json | None] = {}
parents: dict[str, Json | None] = {}
inbound: dict[str, list[Json]] = {}
missed: set[str] = set()


def remember(table: dict[str, Any], key: str, value: object) -> None:
    table.pop(key, None)
    table[key] = value
    if len(table) > MOST_REMEMBERED:
        table.pop(next(iter(table)), None)


def send(event: str, **fields: object) -> Any:
    try:
        settings = json.loads(Path(__file__).with_name("settings.json").read_text(encoding="utf-8"))
        relay = subprocess.run(
            [settings["node"], settings["relay"], settings["home"], event],
            input=json.dumps(fields, default=str).encode(),
            capture_output=True,
            timeout=PATIENCE_SECONDS,
            check=False,
        )
        if relay.stderr:
            log.error("%s", relay.stderr.decode(errors="replace"))
        reply = json.loads(relay.stdout)
    except Exception as error:
        log.exception("Glovebox's relay failed. Run `glovebox doctor`.")
        raise GuardError("Glovebox: The guard cannot be reached.") from error
    if "failure" in reply:
        raise GuardError(reply["failure"])
    return reply["answer"]


def explain(error: Exception) -> str:
    if isinstance(error, GuardError):
        return str(error)
    log.error("Glovebox's plugin failed.", exc_info=error)
    return "Glovebox: The plugin failed."


def on_message(event: Any, **_: object) -> None:
    """Keeps a chat message as it arrived, before Hermes puts quotes and attachments around it."""
    message = {"text": event.text or "", "forwarded": bool(getattr(event.raw_message, "forward_origin", None))}
    sender = f"{event.source.platform.value}:{event.source.user_id}"
    remember(inbound, sender, [*inbound.get(sender, [])[-7:], message])


def on_subagent(child_session_id: str, parent_turn_id: str = "", **_: object) -> None:
    remember(parents, child_session_id, runs.get(parent_turn_id))


def on_prompt(
    session_id: str, turn_id: str, user_message: object, is_first_turn: bool, platform: str, **more: Any
) -> str | None:
    """Hermes sends the prompt whatever is returned. If the guard has not taken it in, the turn makes no call."""
    was_missed = session_id in missed
    missed.add(session_id)
    remember(runs, turn_id, None)
    current_run.set(None)
    try:
        parent, sender = parents.get(session_id) or {}, host.sender() or more.get("sender_id") or ""
        begun = send(
            "prompt",
            session=session_id,
            parent=parent.get("session"),
            unattended=bool(parent.get("unattended")) or host.is_reviewing(),
            workspace=host.folder(more.get("task_id")),
            platform=platform,
            sender=host.person(platform, sender),
            message=host.text_of(user_message),
            hasPast=not is_first_turn,
            missed=was_missed,
            tasks=host.tasks_in(more.get("conversation_history") or []),
            inbound=inbound.get(f"{platform}:{sender}", []),
            job=host.job(session_id) if platform == "cron" else None,
            isWorker=bool(os.environ.get("HERMES_KANBAN_TASK")),
        )
    except Exception as error:
        return explain(error)
    if not begun.get("blocked"):
        missed.discard(session_id)
        remember(runs, turn_id, begun["run"])
        current_run.set(begun["run"])
    return begun["context"]


def decide(run: Json, call: Json) -> Json:
    """The guard's ruling, once any question has been answered."""
    ask = host.way_to_ask()
    confinable = call["tool"] == "terminal" and os.environ.get("TERMINAL_ENV", "local") == "local"
    ruling = send("call", run=run, call=call, hostAsks=ask is not None, confinable=confinable, chat=host.chat())
    question = ruling.get("question")
    if not (ask and question):
        return ruling
    answer = ask(ruling["prompt"]["call"], ruling["prompt"]["reasons"])
    if answer is None:
        return send("call", run=run, call=call, hostAsks=False)
    if send("answer", run=run, id=ruling["call"]["id"], answer=answer):
        return ruling
    return {"refusal": f"Glovebox did not run this call. {question['message']} The user did not allow it."}


def around_call(tool_name: str, args: Json, next_call: Callable[[Json], object], **more: Any) -> object:
    outer, key = running.get(), (more.get("tool_call_id") or "", tool_name)
    # Hermes passes some calls through its middleware twice, and `tool_call` comes again as the tool that it names.
    if outer and key[0] and outer.key == key:
        return next_call(args)
    try:
        run = runs.get(more["turn_id"]) if more.get("turn_id") else outer.run if outer else current_run.get()
        if run is None:
            raise GuardError(UNRECORDED)
        call = {"id": str(uuid.uuid4()), "tool": tool_name, "args": args, "cwd": host.folder(more.get("task_id"))}
        ruling = {} if tool_name == "tool_call" else decide(run, call)
    except Exception as error:
        ruling = {"refusal": f"{explain(error)} The call was refused."}
    if "refusal" in ruling:
        return json.dumps({"error": ruling["refusal"]})

    token = running.set(Running(run, key))
    try:
        result = next_call({**args, **ruling.get("changes", {})})
    except Exception as error:
        result = json.dumps({"error": f"{type(error).__name__}: {error}"})
    finally:
        running.reset(token)
    try:
        return send("result", run=run, call=ruling["call"], result=result) if ruling else result
    except Exception as error:
        return json.dumps({"error": f"{explain(error)} The result was withheld."})


def on_reply(response_text: str, **_: object) -> str | None:
    try:
        checked = send("reply", run=current_run.get(), text=response_text)
    except Exception as error:
        return f"{explain(error)} The reply was withheld."
    return None if checked == response_text else checked


def register(ctx: Any) -> None:
    ctx.register_middleware("tool_execution", around_call)
    ctx.register_hook("pre_gateway_dispatch", on_message)
    ctx.register_hook("subagent_start", on_subagent)
    ctx.register_hook("pre_llm_call", on_prompt)
    ctx.register_hook("transform_llm_output", on_reply)
