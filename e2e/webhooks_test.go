package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"signpost/e2e/rig"
)

func TestALinksWebhookGetsEachVisit(t *testing.T) {
	t.Parallel()
	server, receiver := rig.Start(t), rig.NewReceiver(t)
	member := server.Member("ada@example.com")
	made := member.CreateLink(rig.JSON{"url": "https://shop.example/", "webhookUrl": receiver.URL})
	server.Visitor(rig.IPhone).Get(made.ShortURL)
	server.Visitor(rig.Slackbot).Get(made.ShortURL)
	assert.Equal(t, member.WaitVisits(2), receiver.WaitVisits(member.CreateEndpoint(rig.JSON{"url": receiver.URL}).Secret, 2))
}
