"""The one ask/tell loop under every policy and every interface. It keeps the audit and the budget."""

import math
from collections.abc import Callable, Sequence
from enum import Enum

import numpy as np

from labelsure.arrays import Flags, Floats, Ints
from labelsure.assurance import audit
from labelsure.auctions.calls import Call
from labelsure.auctions.sealed import Auction
from labelsure.codes import EXPERT, OPEN, SKIPPED, UNASKED, WITHDRAWN, Presence, Purpose
from labelsure.engine import events, rules
from labelsure.engine.batch import Batch
from labelsure.engine.requests import pair_keys, span
from labelsure.engine.state import AuditSoFar, State
from labelsure.engine.viewing import view_of
from labelsure.errors import InputError
from labelsure.job import money
from labelsure.policies import Ask, Looks, Outlook, Policy, Release, View


class Stop(Enum):
    """Why the last `ask` could not go on."""

    BUDGET = "budget"
    EXPERT_LIMIT = "expert limit"


class Engine:
    """A campaign in integer codes and money units.

    Work goes in rounds: the policy is consulted only when no request is open, so the order in which answers arrive
    changes nothing. Each change is one event, passed to `journal` before it takes effect; `state.apply` replays one.
    `quote(tasks, workers, posted prices)` gives the most that each answer can cost, where that depends on the task.
    """

    def __init__(
        self,
        state: State,
        policy: Policy,
        *,
        budget: int | None = None,
        auction: Auction | None = None,
        journal: Callable[[events.Event], None] = lambda event: None,
        quote: Callable[[Ints, Ints, Ints], Ints] = lambda tasks, workers, posted: posted,
    ) -> None:
        self.state = state
        self.policy = policy
        self.budget = budget
        self.auction = auction or Auction()
        self.expert_limit: int | None = None  # hold back a batch that would take the expert past this many tasks
        self.leftover_limit: int | None = None  # likewise, counting only the tasks that are left to the expert
        self.max_sheets: int | None = None  # the most rounds in which the expert is asked
        self.expert_wanted = 0  # the expert's total, had that batch gone out
        self.stopped: Stop | None = None
        self._journal = journal
        self._quote = quote

    def join(self, price: int, tasks: Ints | None = None, *, slow: bool = False, bid: int | None = None) -> int:
        """Add a worker and return their code. For a bidder, `price` is the ceiling."""
        worker = len(self.state.pool)
        self._record(events.Joined(price, None if tasks is None else np.unique(tasks), slow, bid is not None))
        if bid is not None:
            self.auction.seal(worker, bid)
            if not self.auction.accepts(worker, price):
                self.move(worker, Presence.GONE)
        return worker

    def set_price(self, worker: int, price: int) -> None:
        """Post a price for requests made from now on."""
        if worker != EXPERT and self.state.pool.members[worker].bidder:
            raise InputError("A bidder's price is set by the auction, and cannot be changed by hand.")
        if price != (self.state.expert_price if worker == EXPERT else self.state.pool.prices[worker]):
            self._record(events.Priced(worker, price))

    def move(self, worker: int, presence: Presence) -> None:
        """Say whether a worker can get new work. Their open requests stay open."""
        if self.state.pool.presence[worker] not in (presence, Presence.GONE):
            self._record(events.Moved(worker, presence))

    def hold(self, tasks: Ints, workers: Ints, labels: Ints, confidences: Floats) -> int:
        """Add answers that are already paid for. A pair counts once; return how many were new."""
        _, first = np.unique(pair_keys(tasks, workers), return_index=True)
        new = first[self.state.requests.fresh(tasks[first], workers[first])]
        if len(new):
            self._record(events.Held(tasks[new], workers[new], labels[new], confidences[new]))
        return len(new)

    def resume(self, earlier: AuditSoFar) -> None:
        """Take over the releases of a stopped run, whose secret this state has."""
        if earlier.plan is None or self.state.plan is not None or earlier.secret != self.state.secret:
            return
        none = np.empty(0, np.int32)
        self._plan(earlier.plan)
        self._record(events.Released(earlier.tasks, earlier.labels, earlier.risks, earlier.read_content))
        self._record(events.Requested(earlier.round, none, none, none, none))  # so that the policy keeps its pace

    def ask(self) -> Ints:
        """Make the next round's requests and return their ids, in order of worker and task.

        There are none while others are open, once the campaign is done, or if it has `stopped`.
        """
        state, start = self.state, len(self.state.requests)
        self.stopped = None
        self.lock()
        if state.round == 0:
            self.policy.check(self.view())
        while not state.open and not self.stopped and not self.done:
            self._step()
        return np.arange(start, len(state.requests))

    def tell(self, ids: Ints, labels: Ints, confidences: Floats | None = None, costs: Ints | None = None) -> int:
        """Record answers, or SKIPPED, and return how many were new. A second answer to a request is ignored.

        `costs` are what was really charged, which may be less or more than the requests' prices.
        """
        rows, at = self.state.requests.rows, span(ids)
        sure = np.full(len(ids), np.nan, np.float32) if confidences is None else confidences
        paid = rows.price[at].copy() if costs is None else costs
        if not (isinstance(at, slice) and (rows.label[at] == OPEN).all()):  # else all are new
            _, first = np.unique(ids, return_index=True)
            new = first[rows.label[ids[first]] == OPEN]
            ids, labels, sure, paid = ids[new], labels[new], sure[new], paid[new]
        if len(ids):
            self._record(events.Answered(ids, labels, sure, paid))
        return len(ids)

    def correctable(self, ids: Ints) -> Flags:
        """Which of these requests have a bought answer that nothing has been decided from yet."""
        rows = self.state.requests.rows
        bought = (rows.label[ids] >= SKIPPED) & (rows.purpose[ids] != Purpose.HELD)
        return np.asarray(bought & (ids >= self.state.locked))

    def correct(self, ids: Ints, labels: Ints) -> int:
        """Replace the labels of answers that are `correctable`, and return how many changed."""
        changed = self.state.requests.rows.label[ids] != labels
        if not self.correctable(ids[changed]).all():
            raise InputError("That answer has already been used, so it can no longer be changed.")
        if changed.any():
            self._record(events.Corrected(ids[changed], labels[changed]))
        return int(changed.sum())

    def lock(self) -> None:
        """End the time for corrections, unless the round is still open."""
        if not self.state.open and self.state.locked < len(self.state.requests):
            self._record(events.Locked())

    def reprice(self, ids: Ints, prices: Ints) -> None:
        """Change the most that open requests may cost. The budget may then have no room for all of them."""
        rows = self.state.requests.rows
        if (changed := (rows.label[ids] == OPEN) & (rows.price[ids] != prices)).any():
            self._record(events.Repriced(ids[changed], prices[changed]))

    def charge(self, ids: Ints, costs: Ints) -> None:
        """Record what calls cost that gave no answer. Their requests stay open."""
        if (paid := costs > 0).any():
            self._record(events.Charged(ids[paid], costs[paid]))

    def withdraw(self, ids: Ints) -> None:
        """Give up on workers' open requests, so that others can be asked. The expert's are never withdrawn."""
        rows = self.state.requests.rows
        ids = np.unique(ids[(rows.label[ids] == OPEN) & (rows.worker[ids] != EXPERT)])
        if len(ids):
            self._record(events.Withdrawn(ids))

    def reassign(self, ids: Ints, workers: Ints) -> None:
        """Pass workers' open requests to others, each at a posted price that is no higher than the request's."""
        rules.check_reassignment(self.state, ids, workers)
        rows, prices = self.state.requests.rows, self.state.pool.units[workers]
        self.withdraw(ids)
        self._record(events.Requested(self.state.round, rows.task[ids], workers, prices, rows.purpose[ids]))

    def reopen(self, ids: Ints) -> Ints:
        """Return ids under which answers to these requests can be told, even if they come after a withdrawal.

        A withdrawn request is made again at its old price. If the budget cannot bear that, nothing changes.
        """
        requests = self.state.requests
        rows = requests.rows
        if not (rows.label[ids] == WITHDRAWN).any():
            return ids
        tasks, workers = rows.task[ids], rows.worker[ids]
        latest = requests.find(tasks, workers)
        late = np.unique(latest[rows.label[latest] == WITHDRAWN])
        if len(late):
            prices = rows.price[late]
            if money.fitting(prices, self._budget_left) < len(late):
                raise InputError(
                    f"{len(late):,} answers came after their requests were withdrawn, and the budget has no room left "
                    "for them. Raise the budget, or leave them out."
                )
            again = events.Requested(self.state.round, rows.task[late], rows.worker[late], prices, rows.purpose[late])
            self._record(again)
        return requests.find(tasks, workers)

    @property
    def done(self) -> bool:
        return not self.state.open and not self.state.undecided.any() and bool(self.state.settled.all())

    def view(self) -> View:
        return view_of(self.state, self.auction.wage_floor, self._budget_left, self._sheets_left)

    @property
    def _sheets_left(self) -> float:
        return math.inf if self.max_sheets is None else self.max_sheets - self.state.sheets

    @property
    def _budget_left(self) -> int | None:
        return None if self.budget is None else self.budget - self.state.spent - self.state.reserved

    def _step(self) -> None:
        # The policy waits until the expert has what the audit requires, so it never acts on a coin without its verdict.
        state = self.state
        if self._request([rules.owed(state), rules.rest(state)] if state.out_of_looks else [rules.owed(state)]):
            return
        decision = self.policy.decide(self.view())
        if decision.call is not None and self._call(decision.call):
            return
        if decision.outlook is not None:
            self._forecast(decision.outlook)
        if decision.remark is not None and decision.remark != self.state.remark:
            self._record(events.Remarked(decision.remark))
        if decision.warning != self.state.warning:
            self._record(events.Warned(decision.warning))
        if decision.look is None and state.struck_out:
            self._request([rules.rest(state)])
            return
        released = decision.release is not None and self._release(decision.release)
        if decision.look is not None:
            rules.check_look(state, decision.look)
            self._record(events.Looked(int(decision.look)))
        if decision.asks:
            tasks, workers, _ = Batch.of(decision.asks)
            rules.check_asks(self.state, tasks, workers)
        if not self._request([rules.owed(state), *decision.asks]) and not released and decision.look is None:
            self._request([rules.rest(state)])

    def _release(self, release: Release) -> bool:
        state = self.state
        if not len(release.tasks):
            return False
        rules.check_release(state, release)
        if state.job.audited and state.plan is None:
            strikes = audit.usual_strikes(state.job.allowed) if release.strikes is None else release.strikes
            looks = strikes if isinstance(strikes, Looks) else Looks((int(strikes),))
            self._plan(rules.plan(state, looks))
        risks = None if release.risks is None else release.risks.astype(np.float32)
        read_content = self.policy.reads_content and state.job.content is not None
        self._record(events.Released(release.tasks.copy(), release.labels.copy(), risks, read_content))
        return True

    def _plan(self, plan: audit.Plan) -> None:
        for look in plan.looks:
            self._record(events.Planned(*look))
        if plan.current:
            self._record(events.Looked(plan.current))

    def _request(self, asks: Sequence[Ask]) -> bool:
        """Make as many of the requests as the limits allow, in their order, and say whether any was wanted."""
        if not any(len(ask.tasks) for ask in asks):
            return False
        batch = Batch.of(asks)
        if self.state.job.audited and self._sheets_left <= 1 and (batch.workers == EXPERT).any():
            batch = Batch.of(rules.last_sheet(self.state, batch))
        if (batch.workers == EXPERT).any() and self._beyond_expert_limits(batch):
            self.stopped = Stop.EXPERT_LIMIT
            return True
        if self.budget is not None:
            batch = batch.head(money.fitting(self._prices(batch), self._budget_left))
        if not len(batch.tasks):
            self.stopped = Stop.BUDGET
            return True
        batch = batch.sorted()  # so that a request's place does not tell the expert which are audits
        prices = self._prices(batch)
        self._record(events.Requested(self.state.round + 1, batch.tasks, batch.workers, prices, batch.purposes))
        return True

    def _prices(self, batch: Batch) -> Ints:
        posted = np.append(self.state.pool.units, self.state.expert_price)  # EXPERT is -1: the last
        return self._quote(batch.tasks, batch.workers, posted.take(batch.workers))

    def _beyond_expert_limits(self, batch: Batch) -> bool:
        self.expert_wanted = int((self.state.expert_labels != UNASKED).sum() + (batch.workers == EXPERT).sum())
        if self.expert_limit is not None and self.expert_wanted > self.expert_limit:
            return True
        if self.leftover_limit is None or not (left := (batch.purposes == Purpose.LEFT_TO_EXPERT).sum()):
            return False
        return bool(left + (self.state.requests.rows.purpose == Purpose.LEFT_TO_EXPERT).sum() > self.leftover_limit)

    def _call(self, call: Call) -> bool:
        pool = self.state.pool
        bidder_to_price = {
            worker: pool.prices[worker]
            for worker, member in enumerate(pool.members)
            if member.bidder and pool.presence[worker] != Presence.GONE
        }
        verdicts = self.auction.settle(call, bidder_to_price)
        for worker, price, stays in verdicts:
            self._record(events.Priced(worker, price))
            if not stays:
                self.move(worker, Presence.GONE)
        return bool(verdicts)

    def _forecast(self, outlook: Outlook) -> None:
        state = self.state
        low, high = (state.spent + round(amount * money.UNIT) for amount in (outlook.low, outlook.high))
        self._record(events.Forecast(low, high, int((state.expert_labels >= SKIPPED).sum()) + outlook.expert_tasks))

    def _record(self, event: events.Event) -> None:
        self._journal(event)
        self.state.apply(event)
