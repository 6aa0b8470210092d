package conversion

import (
	"strconv"
	"time"

	"signpost/domain/base/table"
)

// Columns are a conversion's fields in a CSV file, under their JSON names.
var Columns = []table.Column[Detail]{
	{Name: "id", Cell: func(c *Detail) string { return c.ID.String() }},
	{Name: "at", Cell: func(c *Detail) string { return c.At.Format(time.RFC3339Nano) }},
	{Name: "type", Cell: func(c *Detail) string { return string(c.Type) }},
	{Name: "eventId", Cell: func(c *Detail) string { return c.EventID }},
	{Name: "customerId", Cell: func(c *Detail) string { return c.CustomerID }},
	{Name: "name", Cell: func(c *Detail) string { return c.Name }},
	{Name: "amount", Cell: func(c *Detail) string { return strconv.FormatInt(c.Amount, 10) }},
	{Name: "currency", Cell: func(c *Detail) string { return string(c.Currency) }},
	{Name: "clickId", Cell: func(c *Detail) string { return c.ClickID }},
	{Name: "linkId", Cell: func(c *Detail) string { return c.LinkID.String() }},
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
	{Name: "qr", Cell: func(c *Detail) string { return strconv.FormatBool(c.QR) }},
	{Name: "suspect", Cell: func(c *Detail) string { return strconv.FormatBool(c.Suspect) }},
	{Name: "utm.source", Cell: func(c *Detail) string { return c.UTM.Source }},
	{Name: "utm.medium", Cell: func(c *Detail) string { return c.UTM.Medium }},
	{Name: "utm.campaign", Cell: func(c *Detail) string { return c.UTM.Campaign }},
	{Name: "utm.term", Cell: func(c *Detail) string { return c.UTM.Term }},
	{Name: "utm.content", Cell: func(c *Detail) string { return c.UTM.Content }},
	{Name: "sharedBy", Cell: func(c *Detail) string { return c.SharedBy }},
	{Name: "params", Cell: func(c *Detail) string { return string(c.Params) }},
}
