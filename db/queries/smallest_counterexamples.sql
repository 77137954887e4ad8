-- Which graphs break a bound, though they obey it once any vertex is deleted? Put yours in line 2.
WITH broken AS (FROM graphs WHERE NOT (mlt <= chromatic_number + 1))
SELECT graph6, name, vertices, edges, mlt, chromatic_number
FROM broken
ANTI JOIN (
    SELECT graph6 FROM (SELECT graph6, unnest(vertex_deletions(graph6)) AS smaller FROM broken)
    WHERE smaller IN (SELECT graph6 FROM broken)
) USING (graph6)
ORDER BY vertices, edges, graph6
