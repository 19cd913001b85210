#pragma once

/* Ends the process with a message if it has loaded an MPI library whose handles differ from those
 * that this build knows. It passes no handle to find out. */
void require_own_abi(void);
