"""What a person sees and does at their page, and when each was last there."""

import time
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from labelsure.codes import EXPERT, Presence
from labelsure.errors import InputError
from labelsure.job import money
from labelsure.job.spec import JobSpec, is_url
from labelsure.live.campaign import LiveCampaign
from labelsure.live.control import roster
from labelsure.live.people import payouts
from labelsure.live.people.assignments import Assignment, Assignments, NotRecordedError, PersonStatus
from labelsure.live.state import progress
from labelsure.live.state.state import CampaignState
from labelsure.live.state.status import Phase
from labelsure.web import forms
from labelsure.web.services.keys import Invitation, Keys
from labelsure.web.work import NOTICES, Last, Notice, Step, Task, Work

_SECONDS_OF_GRACE = 5  # in which to undo a round's last answer
_SECONDS_TO_CHOOSE_AGAIN = 30
_SHOWN_BY_BROWSERS = {".apng", ".avif", ".bmp", ".gif", ".jfif", ".jpeg", ".jpg", ".png", ".svg", ".webp"}


class Visit(NamedTuple):
    """The latest time that a person loaded their page."""

    time: float
    task: int | None
    idle_since: float


class WorkService:
    def __init__(self, campaign: LiveCampaign, keys: Keys) -> None:
        self._campaign, self._keys = campaign, keys
        self.visits: dict[str, Visit] = {}
        self.with_work: set[str] = set()  # who had work a moment ago, so that waiting pages need no lock

    def arrive(self, name: str) -> Work:
        """Like `current`, but someone who was set aside as absent can get work again."""
        work = self.current(name)
        if work.state in ("waiting", "paused"):
            Assignments(self._campaign, name).arrive()
        return work

    def current(self, name: str, notice: Notice | None = None) -> Work:
        """What the person sees now. This counts them as present."""
        with self._campaign.reading():  # so that two of a team cannot take the same task at once
            work, now, before = self.preview(name), time.time(), self.visits.get(name)
            idle_since = before.idle_since if before and before.task is None and work.task is None else now
            self.visits[name] = Visit(now, work.task.id if work.task else None, idle_since)
        return replace(work, notice=NOTICES[notice]) if notice else work

    def preview(self, name: str) -> Work:
        """What the person would see, without counting them as present."""
        config, assigned, invitation = self._campaign.config, Assignments(self._campaign, name), self._invitation(name)
        with self._campaign.reading() as state:
            standing, last, assignment = assigned.standing(), assigned.last_answer(), self._next(state, name, assigned)
            phase = Phase.WAITING if assignment else progress.phase(state, config.expire_hours)
            step = self._step(state, name, standing, assignment is not None, phase)
            task = _task(state.job_spec, assignment) if assignment and step == "task" else None
            expert = state.code(name) == EXPERT
            bidder = not expert and state.members[name].identity == "bidder"
        price = money.to_float(config.ceiling or 0) if standing.must_bid else standing.price
        out_of_budget = step == "waiting" and phase == Phase.BUDGET
        waited = step in ("waiting", "paused") and self._has_waited_long(name)
        return Work(
            name=name,
            role="expert" if expert else "bidder" if bidder else "worker",
            state=step,
            task=task,
            last=Last(last.assignment.task, last.label, last.correctable and step != "done") if last else None,
            left=min(standing.waiting, invitation.answers_each - standing.answers) if invitation else standing.waiting,
            answers=standing.answers,
            earned=standing.earned,
            payable=payouts.payable(Decimal(str(standing.earned)), config.currency),
            currency=config.currency,
            price=task.price if task else price,
            wage_floor=money.to_float(config.wage_floor) if bidder else None,
            answers_wanted=invitation.answers_each if invitation else None,
            out_of_budget=out_of_budget,
            may_finish=invitation is not None and (waited or out_of_budget),
            completion_code=invitation.completion_code if invitation and step in ("finished", "done") else None,
        )

    def answer(self, name: str, form: forms.Submission) -> Notice | None:
        """Record an answer, or say why not."""
        assigned, joined = Assignments(self._campaign, name), self._invitation(name) is not None
        with self._campaign.writing() as change:
            if joined and self._finished(name, assigned.standing()):
                last = assigned.last_answer()
                return "repeated" if last and last.assignment.task == form.task else "finished"
            grace = form.grace and progress.phase(change.state, self._campaign.config.expire_hours) != Phase.DONE
            try:
                if not assigned.answer(form.task, form.label):
                    return "repeated"
            except NotRecordedError as error:
                return error.reason
            if joined and self._finished(name, assigned.standing()):
                roster.set_aside(change, change.state.codes(name)[-1])
            if grace and not assigned.assignments():
                assigned.give_grace(_SECONDS_OF_GRACE)
            return None

    def undo(self, name: str) -> Work:
        """Show the last task again, and keep the round open while the person chooses."""
        with self._campaign.writing():
            if (work := self.previous(name)).state == "undo":
                Assignments(self._campaign, name).give_grace(_SECONDS_TO_CHOOSE_AGAIN)
            return work

    def previous(self, name: str) -> Work:
        with self._campaign.reading() as state:
            work, last = self.current(name), Assignments(self._campaign, name).last_answer()
            if not (last and work.last):
                raise InputError("You have given no answer yet, so there is nothing to undo.")
            if not work.last.may_undo:
                return replace(work, notice=NOTICES["locked"])
            return replace(work, state="undo", task=_task(state.job_spec, last.assignment), price=last.assignment.price)

    def correct(self, name: str, form: forms.Submission) -> Notice | None:
        assigned = Assignments(self._campaign, name)
        with self._campaign.writing():
            try:
                assigned.correct(form.task, form.label)
            except NotRecordedError as error:
                return error.reason
            assigned.give_grace(_SECONDS_OF_GRACE if form.grace else 0)
            return None

    def bid(self, name: str, form: forms.Bid) -> Work:
        work = self.current(name)
        # A bid is final, and one above the ceiling is more likely a typing mistake than a wish to leave.
        if work.state == "bid" and float(form.amount) > (work.price or 0):
            most = f"{money.show(work.price or 0)} {work.currency}"
            raise InputError(f"This job pays at most {most} an answer, so your bid was not recorded. Check the amount.")
        Assignments(self._campaign, name).bid(form.amount)
        return self.current(name)

    def finish(self, name: str) -> Work:
        if self.current(name).may_finish:
            self._keys.finish(name)
        return self.current(name)

    def image(self, name: str, task: int) -> Path | None:
        """The file of the task that is on this person's screen, or that they answered last."""
        visit, last = self.visits.get(name), Assignments(self._campaign, name).last_answer()
        if not (visit and visit.task == task) and not (last and last.assignment.task == task):
            return None
        with self._campaign.reading() as state:
            try:
                return image_file(state.job_spec, task, self._campaign.folder)
            except InputError:  # its message names the task and the folder
                return None

    def _next(self, state: CampaignState, name: str, assigned: Assignments) -> Assignment | None:
        """Not a task that a teammate has open, unless they have left it for `idle_minutes`."""
        team = state.expert.team if name in state.expert.team else []
        since = time.time() - 60 * self._campaign.config.idle_minutes
        visits = (self.visits.get(other) for other in team if other != name)
        taken = {visit.task for visit in visits if visit and visit.time > since}
        return next((each for each in assigned.assignments(len(taken) + 1) if each.task not in taken), None)

    def _step(self, state: CampaignState, name: str, standing: PersonStatus, has_task: bool, phase: Phase) -> Step:
        if self._finished(name, standing) or (name in state.members and not state.members[name].active):
            return "finished"
        if has_task:
            return "task"
        if phase == Phase.DONE:
            return "done"
        if standing.must_bid:
            return "bid"
        if standing.presence == Presence.GONE and not standing.waiting:
            return "outbid"
        return "paused" if state.controls.paused else "waiting"

    def _has_waited_long(self, name: str) -> bool:
        """Whether they have had no task for twice the time after which an absent person's work is passed on."""
        visit, seconds = self.visits.get(name), 120 * self._campaign.config.idle_minutes
        return visit is not None and visit.task is None and time.time() - visit.idle_since > seconds

    def _invitation(self, name: str) -> Invitation | None:
        return self._keys.invitations.get(self._keys.joined_by(name))

    def _finished(self, name: str, standing: PersonStatus) -> bool:
        invitation = self._invitation(name)
        return self._keys.holders[name].finished or bool(invitation and standing.answers >= invitation.answers_each)


def _task(job_spec: JobSpec, assignment: Assignment) -> Task:
    task, question, image, price = assignment
    if image and not is_url(image):
        image = f"image/{task}"  # a file's name could give its label away
    return Task(task, question, image, job_spec.labels, price)


def image_file(job_spec: JobSpec, task: int, folder: Path) -> Path | None:
    """Only images are served from the folder, which also holds the ledger."""
    source = job_spec.image_source(task, folder)
    if not isinstance(source, Path):
        return None
    if source.suffix.lower() not in _SHOWN_BY_BROWSERS:
        raise InputError(
            f"{source} of the task {job_spec.tasks[task]!r} is not an image that every browser shows. "
            "Convert it to PNG or JPEG, and name the new file in the tasks."
        )
    return source


def check_images(campaign: LiveCampaign) -> None:
    """Before the first round, so that nobody is paid to skip a task that they cannot see."""
    with campaign.reading() as state:
        if state.job_spec.image and state.round == 0:
            for task in range(len(state.job_spec.tasks)):
                image_file(state.job_spec, task, campaign.folder)
