-- What does a new variable that is joined to all the others add to the MLT and to two bounds?
SELECT c.mlt - g.mlt AS mlt, c.clique_number - g.clique_number AS clique_number,
    c.kcore_bound - g.kcore_bound AS kcore_bound, count(*) AS graphs
FROM (SELECT *, cone(graph6) AS coned FROM graphs WHERE vertices <= 8) g
JOIN graphs c ON c.graph6 = g.coned
GROUP BY ALL ORDER BY ALL
