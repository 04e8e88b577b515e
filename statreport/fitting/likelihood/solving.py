"""Solving a problem with the solver that the study chose."""

from collections.abc import Iterator
from functools import partial

from statreport.core.arrays import Array
from statreport.core.firth import FirthObjective, solve_firth
from statreport.core.newton import newton
from statreport.core.objective import Objective
from statreport.core.separation import Limit, solve_to_limit
from statreport.core.solution import Solution, Status
from statreport.core.solvers import Solver, descend_and_certify, head_start, large_tolerance
from statreport.errors import StatReportError, counted
from statreport.estimates.likelihood.maximum import LikelihoodEstimates
from statreport.fitting.likelihood.fixed_step import solve_with_step
from statreport.fitting.likelihood.problem import Problem
from statreport.study.options import Study


def solver_name(study: Study) -> str:
    if study.solver != "auto":
        return study.solver
    if study.step:
        return "proximal" if study.l1_share else "gd"
    return "newton"


def solve(problem: Problem, alpha: float) -> Iterator[tuple[Objective, Solution, Limit | None]]:
    """For each outcome, what was minimised and where. They are one batch, unless the user chose the step."""
    objective = _objective(problem, alpha)
    outcomes = problem.design.outcomes
    limits: dict[int, Limit] = {}
    if problem.study.step:
        solutions = [
            solve_with_step(problem, problem.outcome(index), alpha, outcome.name)
            for index, outcome in enumerate(outcomes)
        ]
    else:
        batch, limits = _minimise(objective, problem.study, problem.start)
        solutions = [batch.member(index) for index in range(len(outcomes))]
    for index, (outcome, solution) in enumerate(zip(outcomes, solutions, strict=True)):
        require_convergence(solution, outcome.name, problem.study)
        yield objective.take(slice(index, index + 1)), solution, limits.get(index)


def history_of(fit: LikelihoodEstimates) -> list[float]:
    """The objective at each iteration. A batch records its first member's, so another is solved again by itself."""
    return fit.solution.history or _minimise(fit.objective, fit.study)[0].history


def _objective(problem: Problem, alpha: float) -> Objective:
    likelihood = problem.likelihood
    if problem.study.penalty == "firth":
        return FirthObjective.of(likelihood)
    if problem.shrinkage:
        return problem.shrinkage.objective(likelihood, problem.shrinkage.unit(likelihood).times(alpha))
    return likelihood


def _minimise(
    objective: Objective, study: Study, known: tuple[Array, list[float]] | None = None
) -> tuple[Solution, dict[int, Limit]]:
    if isinstance(objective, FirthObjective):
        return solve_firth(objective.likelihood(objective.weights))
    zero = objective.start()
    solver: Solver = newton
    if solver_name(study) != "newton":
        solver = partial(descend_and_certify, most=study.max_iterations)
    if not objective.plain:
        return solver(objective, zero, None, True), {}
    start, history = known or head_start(objective) if solver is newton else (zero, [])
    if history:
        solver = partial(newton, tolerance=large_tolerance(objective))
    solution, limits = solve_to_limit(objective, start, solver)
    solution.history = history + solution.history
    solution.iterations = solution.iterations + len(history)
    return solution, limits


def require_convergence(solution: Solution, outcome: str, study: Study) -> None:
    solver = solver_name(study)
    iterations = int(solution.iterations[0])
    capped = study.max_iterations is not None and iterations > study.max_iterations
    if solution.status[0] == Status.CONVERGED and not capped:
        return
    remedy = "fewer predictors or a stronger penalty" if solver == "newton" else 'solver = "auto"'
    if study.max_iterations is not None and iterations >= study.max_iterations:
        iterations = study.max_iterations
        remedy = "a higher max_iterations"
    raise StatReportError(
        f"The fit of {outcome} did not converge in {counted(iterations, 'iteration')} of the solver {solver}, so "
        f"nothing can be inferred from it. Try {remedy}."
    )
