-- Which graphs are minimal for their MLT, so that deleting any edge lowers it?
WITH deletions AS (
    SELECT mlt, vertices, edges, graph6, name, unnest(edge_deletions(graph6)) AS smaller
    FROM graphs WHERE vertices <= 8 AND min_degree > 0
)
SELECT d.mlt, d.vertices, d.edges, d.graph6, d.name
FROM deletions d JOIN graphs s ON s.graph6 = d.smaller
GROUP BY ALL HAVING max(s.mlt) < d.mlt ORDER BY ALL
