package conversion

import (
	"time"

	"signpost/domain/base/table"
)

// Columns are a conversion's fields in a CSV or Parquet file, under their JSON names.
var Columns = []table.Column[Detail]{
	table.Integer("id", func(c *Detail) int64 { return int64(c.ID) }),
	table.Time("at", func(c *Detail) time.Time { return c.At }),
	{Name: "type", Cell: func(c *Detail) string { return string(c.Type) }},
	{Name: "eventId", Cell: func(c *Detail) string { return c.EventID }},
	{Name: "customerId", Cell: func(c *Detail) string { return c.CustomerID }},
	{Name: "name", Cell: func(c *Detail) string { return c.Name }},
	table.Integer("amount", func(c *Detail) int64 { return c.Amount }),
	{Name: "currency", Cell: func(c *Detail) string { return string(c.Currency) }},
	{Name: "clickId", Cell: func(c *Detail) string { return c.ClickID }},
	table.Integer("linkId", func(c *Detail) int64 { return int64(c.LinkID) }),
	{Name: "key", Cell: func(c *Detail) string { return c.Key }},
	{Name: "shortUrl", Cell: func(c *Detail) string { return c.ShortURL }},
	{Name: "destination", Cell: func(c *Detail) string { return c.Destination }},
	{Name: "variant", Cell: func(c *Detail) string { return c.Variant }},
	{Name: "referrer", Cell: func(c *Detail) string { return c.Referrer }},
	{Name: "platform", Cell: func(c *Detail) string { return string(c.Platform) }},
	{Name: "os", Cell: func(c *Detail) string { return c.OS }},
	{Name: "browser", Cell: func(c *Detail) string { return c.Browser }},
	{Name: "inApp", Cell: func(c *Detail) string { return c.InApp }},
	{Name: "country", Cell: func(c *Detail) string { return c.Country }},
	{Name: "region", Cell: func(c *Detail) string { return c.Region }},
	{Name: "city", Cell: func(c *Detail) string { return c.City }},
	{Name: "language", Cell: func(c *Detail) string { return c.Language }},
	table.Boolean("qr", func(c *Detail) bool { return c.QR }),
	table.Boolean("suspect", func(c *Detail) bool { return c.Suspect }),
	{Name: "utm.source", Cell: func(c *Detail) string { return c.UTM.Source }},
	{Name: "utm.medium", Cell: func(c *Detail) string { return c.UTM.Medium }},
	{Name: "utm.campaign", Cell: func(c *Detail) string { return c.UTM.Campaign }},
	{Name: "utm.term", Cell: func(c *Detail) string { return c.UTM.Term }},
	{Name: "utm.content", Cell: func(c *Detail) string { return c.UTM.Content }},
	{Name: "sharedBy", Cell: func(c *Detail) string { return c.SharedBy }},
	{Name: "params", Cell: func(c *Detail) string { return string(c.Params) }},
}
