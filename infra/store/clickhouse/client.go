package clickhouse

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
)

// errNoSchema is ClickHouse's answer for a table or a database that does not exist.
var errNoSchema = errors.New("the schema is missing")

// client speaks ClickHouse's HTTP interface.
type client struct {
	// address has no path, and may have a user, a password and settings.
	address  url.URL
	database string
}

// external is a table that is sent with a query. Users' text reaches a query in no other way.
type external struct {
	name, structure string
	rows            tsv
}

// exec runs a statement that has no result.
func (c client) exec(ctx context.Context, statement string) error {
	_, err := c.post(ctx, url.Values{"query": {statement}}, "text/plain", nil)
	return err
}

// insert returns when the rows can be read.
func (c client) insert(ctx context.Context, table, columns, format string, rows []byte) error {
	if len(rows) == 0 {
		return nil
	}
	statement := fmt.Sprintf("INSERT INTO %s (%s) SETTINGS async_insert = 0, max_partitions_per_insert_block = 0 FORMAT %s",
		table, columns, format)
	_, err := c.post(ctx, url.Values{"query": {statement}}, "text/plain", rows)
	return err
}

// selectRows fills each Row from the columns that have its fields' JSON names.
func selectRows[Row any](ctx context.Context, c client, query string, tables ...external) (rows []Row, err error) {
	// FINAL may treat each partition apart, since all rows with one key are in the same one.
	// max_execution_time stops a query whose caller has timed out.
	query += " SETTINGS do_not_merge_across_partitions_select_final = 1, max_execution_time = 20 FORMAT JSONEachRow"
	parameters, contentType := url.Values{"query": {query}, "output_format_json_quote_64bit_integers": {"0"}}, "text/plain"
	var body bytes.Buffer
	if len(tables) > 0 {
		form := multipart.NewWriter(&body)
		for _, table := range tables {
			parameters.Set(table.name+"_structure", table.structure)
			file, _ := form.CreateFormFile(table.name, table.name) // writing to memory cannot fail
			_, _ = file.Write(table.rows)
		}
		_ = form.Close()
		contentType = form.FormDataContentType()
	}
	answer, err := c.post(ctx, parameters, contentType, body.Bytes())
	for decoder := json.NewDecoder(bytes.NewReader(answer)); err == nil && decoder.More(); {
		var row Row
		err = decoder.Decode(&row)
		rows = append(rows, row)
	}
	return rows, err
}

func (c client) post(ctx context.Context, parameters url.Values, contentType string, body []byte) ([]byte, error) {
	address := c.address
	for name, values := range address.Query() {
		parameters[name] = values
	}
	if c.database != "" {
		parameters.Set("database", c.database)
	}
	// Otherwise a query that fails half way has answered 200 already.
	parameters.Set("wait_end_of_query", "1")
	address.RawQuery = parameters.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, errors.Unwrap(err) // the outer error quotes the URL
	}
	request.Header.Set("Content-Type", contentType)
	noRedirects := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := noRedirects.Do(request)
	if err != nil {
		return nil, fmt.Errorf("ClickHouse cannot be reached: %w", errors.Unwrap(err))
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	const unknownTable, unknownDatabase = "60", "81"
	switch code := response.Header.Get("X-ClickHouse-Exception-Code"); {
	case code == unknownTable || code == unknownDatabase:
		return nil, fmt.Errorf("%w in ClickHouse: %.300s", errNoSchema, answer)
	case code != "" || response.StatusCode != http.StatusOK:
		return nil, fmt.Errorf("ClickHouse answered %s: %.300s", response.Status, answer)
	}
	return answer, err
}
