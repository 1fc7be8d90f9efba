/** Runs a script's `main`, and exits with the code that it returns, or with 2 if it throws. */
export async function runMain(main) {
  // The server and the scratch folder are cleaned up on "exit", which a signal would skip.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => process.exit(130));

  try {
    process.exit(await main());
  } catch (error) {
    console.error(error.message);
    process.exit(2);
  }
}
