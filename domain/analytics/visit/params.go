package visit

import (
	"encoding/json"
	"net/url"
)

// Params are the values that a link's pattern matched, as a query such as "id=42". In JSON they are an object.
type Params string

// MarshalJSON writes an object.
func (p Params) MarshalJSON() ([]byte, error) {
	query, _ := url.ParseQuery(string(p)) // it was encoded as one
	values := map[string]string{}
	for name := range query {
		values[name] = query.Get(name)
	}
	return json.Marshal(values)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (p *Params) UnmarshalJSON(data []byte) error {
	var values map[string]string
	err := json.Unmarshal(data, &values)
	query := url.Values{}
	for name, value := range values {
		query.Set(name, value)
	}
	*p = Params(query.Encode())
	return err
}
