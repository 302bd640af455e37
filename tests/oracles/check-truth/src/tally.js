// The last lines of a run whose cases each hold or have a fault.

/** Prints how many cases of each group hold, and says whether all do. */
export function tallyGroups(title, cases) {
  for (const group of new Set(cases.map((one) => one.group))) {
    const own = cases.filter((one) => one.group === group);
    console.log(`${group.padEnd(22)} ${own.filter((one) => !one.fault).length}/${own.length}`);
  }
  const failed = cases.filter((one) => one.fault).length;
  console.log(`${title}: ${cases.length - failed} passed, ${failed} failed`);
  return failed === 0;
}
