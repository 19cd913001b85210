#include "report/views.h"

#include "base/memory.h"
#include "results/summary.h"

int series_end(const results *r, int first)
{
    int end = first + 1;
    while (end < r->point_count && points_share_series(&r->points[first], &r->points[end]))
        end++;
    return end;
}

char *series_title(const point *p)
{
    char *name = workload_name(&p->work),
         *title = format_text("%s, %s", name, shape_text(p->shape).text);
    free(name);
    return title;
}

char *series_label(const results *r, const point *p)
{
    return results_mix_shapes(r) ? series_title(p) : workload_name(&p->work);
}

short_text shapes_text(const results *r)
{
    return r->point_count == 0 || results_mix_shapes(r) ? (short_text){"all shapes"}
                                                        : shape_text(r->points[0].shape);
}
