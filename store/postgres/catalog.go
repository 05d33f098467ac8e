package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/tieout/tieout/controls"
)

func tableNames() []string {
	return []string{controls.ChangesTable, controls.ApprovalsTable, controls.VendorsTable, controls.OpeningTable,
		controls.EvidenceTable, controls.PaymentsTable, controls.UsersTable}
}

// relation is a table or view of the source, with only its documented columns.
type relation struct {
	name string
	// quoted names it in SQL, and storage differs once it is replaced or rewritten.
	quoted, storage string
	columns         []column
}

type column struct {
	name, quoted string
	number       int
	// output is the function that prints its type, which a domain inherits.
	output string
	// stored says that its value cannot change without a new version of the row.
	stored bool
}

// catalogSQL lists the columns of the tables that share a schema with vendor_changes,
// so that a table missing there is never taken from further down the search path.
const catalogSQL = `
	SELECT c.relname::text, format('%s.%I', c.relnamespace::regnamespace, c.relname), format('%s/%s', c.oid, c.relfilenode),
		lower(a.attname), quote_ident(a.attname), a.attnum, t.typoutput::text,
		c.relkind IN ('r', 'm') AND NOT c.relhassubclass AND has_table_privilege(c.oid, 'SELECT')
			AND a.attgenerated <> 'v' AND t.typnamespace = 'pg_catalog'::regnamespace
	FROM pg_class c
	JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
	JOIN pg_type t ON t.oid = a.atttypid
	WHERE c.relname = ANY ($1::name[]) AND c.relkind IN ('r', 'p', 'v', 'm', 'f')
		AND c.relnamespace = (SELECT relnamespace FROM pg_class WHERE oid = to_regclass('vendor_changes'))
	ORDER BY c.relname, a.attnum`

func scanCatalog(rows pgx.Rows) (relations []relation, err error) {
	var r relation
	var c column
	_, err = pgx.ForEachRow(rows, []any{&r.name, &r.quoted, &r.storage, &c.name, &c.quoted, &c.number, &c.output, &c.stored}, func() error {
		if len(relations) == 0 || relations[len(relations)-1].name != r.name {
			relations = append(relations, r)
		}
		if last := &relations[len(relations)-1]; slices.Contains(controls.Columns(r.name), c.name) {
			last.columns = append(last.columns, c)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, r := range relations {
		documented := controls.Columns(r.name)
		if len(r.columns) == 0 {
			return nil, fmt.Errorf("%s has none of the columns %s: give them these names in a view", r.quoted, strings.Join(documented, ", "))
		}
		slices.SortStableFunc(r.columns, func(a, b column) int { return slices.Index(documented, a.name) - slices.Index(documented, b.name) })
	}
	if !slices.ContainsFunc(relations, func(r relation) bool { return r.name == controls.ChangesTable }) {
		return nil, errors.New("it has no table or view vendor_changes that this user can see: create one, or name its schema with search_path=NAME in the URL")
	}
	return relations, nil
}

// text is SQL for the column's value as an export would spell it. zoned says
// that the session's time zone is the company's.
func (c column) text(zoned bool) string {
	value := c.quoted
	switch c.output {
	case "timestamptz_out", "timestamp_out", "date_out":
		value = c.timeText(zoned)
	case "array_out":
		value = fmt.Sprintf("array_to_string(%s, ';')", value)
	case "float4out", "float8out":
		if c.name != "amount" {
			break // an account in scientific notation has lost digits, and must say so
		}
		value += "::text" // a direct cast would round
		fallthrough
	case "numeric_out", "cash_out":
		// In an export, the point before exactly three digits could group thousands.
		value = fmt.Sprintf("round(%[1]s::numeric, CASE min_scale(%[1]s::numeric) WHEN 3 THEN 4 ELSE coalesce(min_scale(%[1]s::numeric), 0) END)", value)
	}
	return fmt.Sprintf(`coalesce((%s)::text, '') COLLATE "C"`, value)
}

func (c column) timeText(zoned bool) string {
	exact, cases := c.quoted+"::text", ""
	if c.output == "timestamptz_out" {
		exact = fmt.Sprintf("(%s AT TIME ZONE 'UTC')::text || 'Z'", c.quoted)
	}
	if unlimited := map[string]string{"valid_from": "-infinity", "valid_to": "infinity"}[c.name]; unlimited != "" {
		cases = fmt.Sprintf("WHEN %s = '%s' THEN '' ", c.quoted, unlimited)
	}
	// A bare date is stored as midnight, which would put an approval before every change of its day.
	if c.output != "timestamptz_out" || zoned {
		cases += fmt.Sprintf("WHEN %[1]s = %[1]s::date THEN %[1]s::date::text ", c.quoted)
	}
	if cases == "" {
		return exact
	}
	return "CASE " + cases + "ELSE " + exact + " END"
}

// rowsSQL selects each row's id and then its cells, in an order that only they decide.
func (r relation) rowsSQL(zoned bool) string {
	cells, order := []string{"''::text"}, []string{"1"}
	for i, c := range r.columns {
		if c.name == controls.Columns(r.name)[0] {
			cells[0] = "btrim(" + c.text(zoned) + ")"
		}
		cells, order = append(cells, c.text(zoned)), append(order, fmt.Sprint(i+2))
	}
	return fmt.Sprintf("SELECT %s FROM %s ORDER BY %s", strings.Join(cells, ", "), r.quoted, strings.Join(order, ", "))
}

func (r relation) stored() bool {
	return !slices.ContainsFunc(r.columns, func(c column) bool { return !c.stored })
}

// fingerprintSQL sums a hash of each row, seeded by $1. Every write gives a
// stored row a new place and transaction id, so its cells need not be read.
func (r relation) fingerprintSQL() string {
	hash := "hashtidextended(ctid, $1::bigint # xmin::text::bigint)"
	if !r.stored() {
		var cells []string
		for _, c := range r.columns {
			cells = append(cells, c.quoted)
		}
		hash = fmt.Sprintf(`hashtextextended(ROW(%s)::text COLLATE "C", $1::bigint)`, strings.Join(cells, ", "))
	}
	return fmt.Sprintf("SELECT format('%%s %%s', count(*), sum(%s)) FROM %s", hash, r.quoted)
}

// checkNotReplaced fails if a table that the transaction has read was truncated,
// rewritten or swapped after the snapshot began. PostgreSQL shows such a table as
// empty, or as it is now, instead of as it was.
func checkNotReplaced(ctx context.Context, conn *pgx.Conn) error {
	var replaced bool
	err := conn.QueryRow(ctx, `
		SELECT EXISTS (
			SELECT FROM pg_locks l LEFT JOIN pg_class c ON c.oid = l.relation
			WHERE l.pid = pg_backend_pid() AND l.locktype = 'relation' AND (
				c.oid IS NULL OR c.relfilenode NOT IN (0, pg_relation_filenode(c.oid))
				OR c.relname <> (pg_identify_object_as_address('pg_class'::regclass, c.oid, 0)).object_names[2]))`).Scan(&replaced)
	if err == nil && replaced {
		return controls.ErrChanged
	}
	return err
}
