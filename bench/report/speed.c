/* Time and speed-up against size. */
#include "report/views.h"

#include "base/memory.h"
#include "compare/distance.h"
#include "report/chart.h"
#include "results/schema.h"
#include "results/summary.h"

#include <math.h>
#include <string.h>

static const point *counterpart(const results *r, const point *p, contender_kind kind)
{
    int first = results_find_case(r, p);
    if (first < 0)
        return NULL;
    return kind == CONTENDER_HOST ? results_rival(r, first, kind) : results_champion(r, first);
}

static void add_time(chart *c, const char *label, const point *p)
{
    if (p && !point_is_wrong(p))
        chart_add(c, label, (dot){.x = p->work.bytes, .y = point_time(p)});
}

static void add_file(chart *c, const results *r, const point *p, bool named)
{
    const char *mpi = results_fact(r, "mpi");
    char *own = named ? format_text("Tutti (%s)", r->label) : copy_text("Tutti");
    char *host = named ? format_text("host (%s)", r->label) : format_text("host %s", mpi);
    add_time(c, own, counterpart(r, p, CONTENDER_ENGINE));
    add_time(c, host, counterpart(r, p, CONTENDER_HOST));
    free(own);
    free(host);
}

static void draw_latency(album *a, const cast *files, int first, int end)
{
    const results *r = files->latest;
    chart c = {.axis = AXIS_BYTES, .x_label = SIZE_LABEL, .y_label = TIME_LABEL};
    for (int i = first; i < end; i += results_rival_count(r, i))
        add_file(&c, r, &r->points[i], files->history_count > 1);
    for (int i = first; i < end; i += results_rival_count(r, i)) {
        const point *p = &r->points[i];
        if (files->history_count > 1)
            add_file(&c, files->history[0], p, true);
        for (int peer = 0; peer < files->peer_count; peer++)
            add_time(&c, files->peers[peer]->label,
                     counterpart(files->peers[peer], p, CONTENDER_HOST));
        add_time(&c, "hand-written", results_rival(r, i, CONTENDER_HAND_WRITTEN));
    }
    char *title = series_title(&r->points[first]);
    chart_finish(&c, a, "Latency", title);
    free(title);
}

/* Each algorithm at its best parameters. */
static void draw_algorithms(album *a, const results *r, int first, int end)
{
    chart c = {.axis = AXIS_BYTES, .x_label = SIZE_LABEL, .y_label = TIME_LABEL};
    for (const point *p = r->points + first; p < r->points + end; p++)
        if (p->contender == CONTENDER_FORCED) {
            char *algorithm = point_algorithm(p);
            add_time(&c, algorithm, p);
            free(algorithm);
        }
    char *title = series_title(&r->points[first]);
    if (c.count > 1)
        chart_finish(&c, a, "Algorithms", title);
    else
        chart_release(&c);
    free(title);
}

static void draw_overlap(album *a, const results *r, int first, int end)
{
    chart c = {.axis = AXIS_BYTES,
               .x_label = SIZE_LABEL,
               .y_label = "time that a computing program loses (µs)"};
    for (int i = first; i < end && r->points[i].work.overlap; i += results_rival_count(r, i)) {
        const point *rivals[] = {results_champion(r, i), results_rival(r, i, CONTENDER_HOST)};
        for (int k = 0; k < COUNT_OF(rivals); k++)
            if (rivals[k])
                chart_add(&c, k ? "host" : "Tutti",
                          (dot){.x = rivals[k]->work.bytes,
                                .y = point_estimate_at(rivals[k], offsetof(sample, lost_us))});
    }
    char *title = series_title(&r->points[first]);
    chart_finish(&c, a, "Overlap", title);
    free(title);
}

void view_latencies(album *a, const cast *files)
{
    const results *r = files->latest;
    for (int first = 0, end; first < r->point_count; first = end) {
        end = series_end(r, first);
        draw_latency(a, files, first, end);
        draw_algorithms(a, r, first, end);
        draw_overlap(a, r, first, end);
    }
}

static void add_speedup(chart *c, const results *r, const point *p, estimate speedup)
{
    char *label = series_label(r, p);
    chart_add(c, label, (dot){.x = p->work.bytes, .y = speedup});
    free(label);
}

/* A chart keeps the lower of two dots, which is the speed-up over the faster rival. */
static void add_rival(chart *c, const results *r, const results *other)
{
    distance_classes classes = distance_classes_of(r, other);
    for (int i = 0; i < r->point_count; i += results_rival_count(r, i)) {
        const point *own = results_champion(r, i);
        const point *host = own ? counterpart(other, own, CONTENDER_HOST) : NULL;
        if (!host || point_is_wrong(own))
            continue;
        shift s = {0};
        if (other != r)
            s = shift_between((measured){own, NULL}, (measured){host, NULL}, &classes, 0);
        add_speedup(c, r, own,
                    s.known      ? shift_ratio(s, 0)
                    : other == r ? point_speedup(own, host)
                                 : point_speedup_apart(own, host));
    }
}

void view_speedups(album *a, const cast *files)
{
    const results *r = files->latest;
    const chart empty = {.axis = AXIS_BYTES,
                         .x_label = SIZE_LABEL,
                         .y_label = "speed-up (their time / Tutti’s)",
                         .ratios = true};
    chart over_host = empty, over_peers = empty;
    add_rival(&over_host, r, r);
    chart_finish(&over_host, a, "Speed-up over the host", shapes_text(r).text);
    for (int i = 0; files->peer_count > 0 && i <= files->peer_count; i++)
        add_rival(&over_peers, r, i < files->peer_count ? files->peers[i] : r);
    chart_finish(&over_peers, a, "Speed-up over the fastest peer", shapes_text(r).text);
}
