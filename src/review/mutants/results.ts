// What is known of each mutant so far, and what follows from it for each unit.
import type { ChangedPlace, MutantResult } from '../../core/mutants.ts';
import type { Mutant, Plan, Unit } from './mutant.ts';

export class Results {
  readonly plan: Plan;
  readonly all: MutantResult[];

  constructor(plan: Plan, earlier: MutantResult[] = []) {
    this.plan = plan;
    this.all = plan.mutants.map(({ id }) => ({ status: 'untried', ...earlier[id] }));
  }

  of({ id }: Mutant): MutantResult {
    return this.all[id] as MutantResult;
  }

  set(mutants: Mutant[], result: Partial<MutantResult>): void {
    for (const mutant of mutants) Object.assign(this.of(mutant), result);
  }

  having(status: MutantResult['status'], mutants: Mutant[] = this.plan.mutants): Mutant[] {
    return mutants.filter((mutant) => this.of(mutant).status === status);
  }

  /**
   * For each unit, the mutants of what changed in it. The old code of a line speaks for what was added to it, unless
   * nothing that the whole change added or altered is noticed anywhere.
   */
  deciding(): Map<Unit, Mutant[]> {
    const { units } = this.plan;
    const isAnyNoticed = units.some((unit) => this.having('noticed', addedTo(unit) ?? onChangedLines(unit)).length > 0);
    return new Map(units.map((unit) => [unit, (isAnyNoticed ? undefined : addedTo(unit)) ?? onChangedLines(unit)]));
  }

  /** The deciding mutants of each unit in which none has been noticed. */
  unguarded(): Mutant[][] {
    return [...this.deciding().values()].filter((mutants) => this.having('noticed', mutants).length === 0);
  }

  statusOf(deciding: Mutant[]): ChangedPlace['status'] {
    if (this.having('noticed', deciding).length > 0) return 'guarded';
    const isSure = (mutant: Mutant): boolean =>
      this.of(mutant).status === 'survived' && this.of(mutant).isConfirmed === true;
    return deciding.every(isSure) ? 'unguarded' : 'unknown';
  }

  /** A spare counts only where it was needed, and had to be run. */
  counted(unit: Unit, deciding: Mutant[]): Mutant[] {
    const isNeeded = this.having('noticed', deciding).every(({ isSpare }) => isSpare);
    const isAlone = deciding.every(({ isSpare }) => isSpare);
    const isCounted = (spare: Mutant): boolean => {
      const { status, isReached } = this.of(spare);
      return isNeeded && deciding.includes(spare) && status !== 'untried' && (isReached !== false || isAlone);
    };
    return unit.mutants.filter((mutant) => !mutant.isSpare || isCounted(mutant));
  }
}

/** That an emptied function is noticed says nothing of one line in it. */
function onChangedLines({ edit, mutants }: Unit): Mutant[] {
  const inside = mutants.filter(({ isBody }) => !isBody);
  return edit === 'new' || inside.length === 0 ? mutants : inside;
}

function addedTo({ edit, mutants }: Unit): Mutant[] | undefined {
  const added = mutants.filter(({ isAdded }) => isAdded);
  return edit === 'added to' && added.length >= 2 ? added : undefined;
}
