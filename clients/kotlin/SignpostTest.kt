// Runs against the server that .ci/clients sets up.
package signpost

import java.net.InetAddress
import java.net.ServerSocket

private val origin = System.getenv("ORIGIN")
private val referrer = System.getenv("REFERRER")
private val client = Signpost(origin, System.getenv("APP_TOKEN"))

private class MemoryFlag(override var isSet: Boolean = false) : InstallFlag

private fun expect(actual: Any?, wanted: Any?) = check(actual == wanted) { "got $actual, not $wanted" }

private fun failureOf(call: () -> Any?) = (runCatching(call).exceptionOrNull() as SignpostException?)?.kind

private fun resolvesALink() {
    val opening = client.resolve("$origin/p/caf%C3%A9?ref=mail")
    expect(opening.params, mapOf("id" to "café"))
    expect(opening.query, mapOf("ref" to "mail"))
    expect(opening.deepLink, "shop://product/caf%C3%A9?sp_click=${opening.clickId}")
    expect(failureOf { client.resolve("$origin/missing") }, ErrorKind.NOT_FOUND)
    expect(failureOf { client.resolve("$origin/locked") }, ErrorKind.DENIED)
    expect(client.resolve("$origin/locked", "sesame").url, "https://shop.example/")
}

private fun redeemsAnInstallOnce() {
    val silent = ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))
    val offline = Signpost("http://127.0.0.1:${silent.localPort}", timeoutMillis = 200)
    val redeemed = MemoryFlag()
    expect(failureOf { offline.redeemInstall(redeemed) { referrer } }, ErrorKind.TIMEOUT)
    silent.close()
    expect(failureOf { offline.redeemInstall(redeemed) { referrer } }, ErrorKind.NETWORK)

    val opening = client.redeemInstall(redeemed) { referrer }
    expect(opening?.sharedBy, "ada")
    expect(opening?.params, mapOf("id" to "42"))
    expect(client.redeemInstall(redeemed) { error("the referrer was read again") }, null)
    expect(client.redeemInstall(MemoryFlag()) { referrer }, null)
    expect(offline.redeemInstall(MemoryFlag()) { "utm_medium=organic" }, null)
}

private fun makesAShareLink() {
    val data = mapOf("note" to "\"Hi\" \\ \n\u0001\u2028😀")
    val opening = client.resolve(client.share("https://shop.example/", "bob", "shop://invite", data))
    expect(listOf(opening.deepLink, opening.sharedBy, opening.data), listOf("shop://invite", "bob", data))
    expect(failureOf { client.share("https://elsewhere.example/") }, ErrorKind.INVALID)
}

fun main() {
    resolvesALink()
    redeemsAnInstallOnce()
    makesAShareLink()
}
