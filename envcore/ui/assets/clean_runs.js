// Streamlit runs a component again whenever its data changes, but cleans up only after the last run.

/** @type {WeakMap<HTMLElement, () => void>} */
const latestCleanups = new WeakMap();

/**
 * Each run's cleanup is called once: before the next run, or when the component is removed.
 * @template {{ parentElement: HTMLElement }} Component
 * @param {(component: Component) => (() => void) | undefined} run
 */
export function withCleanRuns(run) {
  /** @param {Component} component */
  return (component) => {
    latestCleanups.get(component.parentElement)?.();
    let pending = run(component);
    const cleanUp = () => {
      pending?.();
      pending = undefined;
    };
    latestCleanups.set(component.parentElement, cleanUp);
    return cleanUp;
  };
}
