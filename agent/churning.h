// The server's two commands for a churn. It runs in slices, between which the cores are parked.
#pragma once

namespace agent {

// Takes the plan from the mailbox. No core moves yet.
void plan_churn();

// Returns when the plan is done, or soon after the server has raised `gives_up`.
void run_churn();

}  // namespace agent
