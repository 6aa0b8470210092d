// Package store opens the database, and gives each subject its store. A store holds SQL, and checks no permissions.
package store

import (
	"context"
	"errors"

	"signpost/infra/store/abusestore"
	"signpost/infra/store/accountstore"
	"signpost/infra/store/backupstore"
	"signpost/infra/store/conversionstore"
	"signpost/infra/store/db"
	"signpost/infra/store/domainstore"
	"signpost/infra/store/linkstore"
	"signpost/infra/store/sharestore"
	"signpost/infra/store/visitstore"
	"signpost/infra/store/webhookstore"
)

// Options say where the data is.
type Options struct {
	db.Options
	// FetchPreviews queues a fetch for each new link that wants one.
	FetchPreviews bool
	// Restoring keeps the ids of a restored database where its backup left them, for the visits in the backup's journal.
	// Those then get the ids under which receivers may have had them.
	Restoring bool
}

// Stores share one database.
type Stores struct {
	*db.DB
	Accounts    *accountstore.Store
	Domains     *domainstore.Store
	Links       *linkstore.Store
	Visits      *visitstore.Store
	Conversions *conversionstore.Store
	Shares      *sharestore.Store
	Webhooks    *webhookstore.Store
	Abuse       *abusestore.Store
}

// Open connects, and brings the schema up to date.
func Open(ctx context.Context, options Options) (*Stores, error) {
	database, err := db.Open(ctx, options.Options)
	if err != nil {
		return nil, err
	}
	if !options.Restoring {
		if err := backupstore.SkipUsedIDs(ctx, database); err != nil {
			return nil, errors.Join(err, database.Close())
		}
	}
	visits := visitstore.New(database, conversionstore.TrackClicks, webhookstore.QueueVisitEvents)
	conversions := conversionstore.New(database, visits, webhookstore.QueueConversion)
	return &Stores{
		DB: database, Accounts: accountstore.New(database), Domains: domainstore.New(database),
		Links: linkstore.New(database, options.FetchPreviews), Visits: visits, Shares: sharestore.New(database),
		Conversions: conversions, Webhooks: webhookstore.New(database, visits, conversions), Abuse: abusestore.New(database),
	}, nil
}
