-- Which graph on each number of vertices has the largest stored ML degree, and how many lack one?
SELECT vertices, arg_max(coalesce(name, graph6), ml_degree) AS graph, max(ml_degree) AS ml_degree,
    count(*) - count(ml_degree) AS not_stored
FROM graphs
GROUP BY vertices
ORDER BY vertices
