#include "plan/plan.h"

#include <stdlib.h>

void plan_release(plan *p)
{
    free(p->steps);
    free(p->shapes);
    free(p->readers);
    *p = (plan){0};
}
