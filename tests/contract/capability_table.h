#ifndef CONTRACT_CAPABILITY_TABLE_H
#define CONTRACT_CAPABILITY_TABLE_H

#include "trial.h"

/* Prints what the backend declares, as a Markdown table. */
void print_capability_table(test_subject backend);

#endif
