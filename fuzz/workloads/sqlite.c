// Fills, indexes, searches and changes a database in memory, and prints every result.
#include <sqlite3.h>
#include <stdio.h>

static const char SCRIPT[] =
    "CREATE TABLE t(id INTEGER PRIMARY KEY, kind INT, size REAL, name TEXT);"
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 40000)"
    "  INSERT INTO t SELECT i, i * 7919 % 211, i * 37 % 1009 / 7.0,"
    "  printf('w%x W%d %.*c', i * 104729 % 997, i % 89, i % 40, 'z') FROM n;"
    "CREATE INDEX by_kind ON t(kind, size); CREATE INDEX by_name ON t(name COLLATE NOCASE); "
    "ANALYZE;"
    "SELECT kind, count(*), sum(size), hex(upper(min(name))) FROM t GROUP BY 1 ORDER BY 3, 1;"
    "SELECT a.id, count(*) FROM t a JOIN t b ON a.kind = b.kind AND b.size < a.size"
    "  WHERE a.id % 400 = 0 GROUP BY 1;"
    "SELECT id, avg(size) OVER (ORDER BY name, id ROWS 9 PRECEDING) FROM t WHERE kind = 3;"
    "SELECT json_group_array(json_object('n', lower(name), 's', size)) FROM t WHERE id < 300;"
    "CREATE VIRTUAL TABLE words USING fts5(name); INSERT INTO words SELECT name FROM t;"
    "SELECT rowid, bm25(words) FROM words WHERE words MATCH 'w1* AND w17' ORDER BY 2, 1;"
    "CREATE VIRTUAL TABLE boxes USING rtree(id, x0, x1, y0, y1);"
    "INSERT INTO boxes SELECT id, kind, kind + 2, size, size + 3 FROM t;"
    "SELECT count(*), sum(id) FROM boxes WHERE x0 > 50 AND x1 < 90 AND y0 > 20 AND y1 < 70;"
    "BEGIN; DELETE FROM t WHERE id % 3 = 0; UPDATE t SET name = name || name; ROLLBACK;"
    "DELETE FROM t WHERE id % 5 = 0; VACUUM; PRAGMA integrity_check;";

static int print_row(void *unused, int count, char **values, char **names) {
  for (int column = 0; column < count; column++)
    printf("%s%c", values[column] ? values[column] : "", column + 1 < count ? '|' : '\n');
  return 0;
}

int main(void) {
  sqlite3 *database;
  if (sqlite3_open(":memory:", &database) || sqlite3_exec(database, SCRIPT, print_row, 0, 0)) {
    fprintf(stderr, "%s\n", sqlite3_errmsg(database));
    return 1;
  }
  return sqlite3_close(database);
}
