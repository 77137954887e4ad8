-- How many graphs on 8 vertices have a critical edge, whose deletion lowers the MLT?
WITH deletions AS (
    SELECT graph6, mlt, unnest(edge_deletions(graph6)) AS smaller FROM graphs WHERE vertices = 8
), drops AS (
    SELECT d.graph6, d.mlt, min(d.mlt - s.mlt) AS least, max(d.mlt - s.mlt) AS most
    FROM deletions d JOIN graphs s ON s.graph6 = d.smaller GROUP BY ALL
)
SELECT mlt, count(*) AS graphs, count_if(most > 0)::INT AS some_critical,
    count_if(least > 0)::INT AS all_critical, max(most) AS largest_drop
FROM drops GROUP BY mlt ORDER BY mlt
