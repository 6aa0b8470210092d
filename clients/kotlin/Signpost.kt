// A Signpost client for Android. Its calls block, so make them off the main thread, as on Dispatchers.IO.
package signpost

import java.io.IOException
import java.net.HttpURLConnection
import java.net.SocketTimeoutException
import java.net.URI

/** What a link means to the app. */
data class Opening(
    val shortUrl: String,
    /** What to show: the Android deep link, or else the same as [url]. */
    val deepLink: String,
    val url: String,
    val data: Map<String, String>,
    /** The values of the link's pattern. */
    val params: Map<String, String>,
    /** The short link's own query. */
    val query: Map<String, String>,
    val utm: Map<String, String>,
    val minVersion: String?,
    val sharedBy: String?,
    /** Send it to your server, which reports conversions with it. */
    val clickId: String?
)

/** What chats show for a link. */
data class Preview(val title: String? = null, val description: String? = null, val image: String? = null)

/** [DENIED] is a missing or wrong password or token, and [GONE] a link that has ended. */
enum class ErrorKind { TIMEOUT, NETWORK, DENIED, NOT_FOUND, GONE, INVALID, RATE_LIMITED, SERVER }

class SignpostException(val kind: ErrorKind, message: String?, cause: Throwable? = null) : Exception(message, cause)

/** A flag that outlasts the app's process, such as one in its SharedPreferences. */
interface InstallFlag {
    var isSet: Boolean
}

/**
 * [origin] is a short domain, such as https://go.shop.example. [token] is for share links, and has the create scope
 * and allowedHosts. [timeoutMillis] is for connecting, and for each wait for the answer.
 */
class Signpost(private val origin: String, private val token: String? = null, private val timeoutMillis: Int = 10_000) {
    /** Says what the link that opened the app means, and counts an open. */
    fun resolve(url: String, password: String? = null): Opening =
        openingOf(post("resolve", mapOf("url" to url, "password" to password, "platform" to "android")))

    /**
     * Returns the link that the app was installed from, once, and otherwise null. Call it on every launch: after a
     * failure it tries again, and after an answer it no longer calls [read], which returns Play's install referrer.
     */
    fun redeemInstall(redeemed: InstallFlag, read: () -> String?): Opening? {
        if (redeemed.isSet) return null
        val found = Regex("""sp_install=([\w-]+)""").find(read().orEmpty())
        val opening = try {
            found?.let { openingOf(post("installs", mapOf("token" to it.groupValues[1], "platform" to "android"))) }
        } catch (error: SignpostException) {
            if (error.kind != ErrorKind.NOT_FOUND && error.kind != ErrorKind.GONE) throw error
            null
        }
        redeemed.isSet = true
        return opening
    }

    /**
     * Returns a short URL. The same request gives the same one. [sharedBy] is your own id for the user who shares,
     * and [deepLink] opens the app on iOS and on Android.
     */
    fun share(
        url: String,
        sharedBy: String? = null,
        deepLink: String? = null,
        data: Map<String, String> = emptyMap(),
        preview: Preview = Preview()
    ): String {
        val link = mapOf(
            "url" to url,
            "sharedBy" to sharedBy,
            "ios" to mapOf("deepLink" to deepLink),
            "android" to mapOf("deepLink" to deepLink),
            "data" to data,
            "preview" to mapOf("title" to preview.title, "description" to preview.description, "image" to preview.image)
        )
        return post("share-links", link, token)["shortUrl"] as String
    }

    private fun post(call: String, body: Map<String, Any?>, bearer: String? = null): Map<*, *> {
        val http = URI(origin).resolve("/api/v1/$call").toURL().openConnection() as HttpURLConnection
        try {
            http.connectTimeout = timeoutMillis
            http.readTimeout = timeoutMillis
            http.doOutput = true
            http.setRequestProperty("Content-Type", "application/json")
            bearer?.let { http.setRequestProperty("Authorization", "Bearer $it") }
            http.outputStream.use { it.write(toJson(body).toByteArray()) }
            val stream = if (http.responseCode < 400) http.inputStream else http.errorStream
            return parse(http.responseCode, stream?.use { it.reader().readText() }.orEmpty())
        } catch (error: IOException) {
            val kind = if (error is SocketTimeoutException) ErrorKind.TIMEOUT else ErrorKind.NETWORK
            throw SignpostException(kind, error.message, error)
        } finally {
            http.disconnect()
        }
    }
}

private fun parse(status: Int, text: String): Map<*, *> {
    val answer = runCatching { JsonReader(text).value() }.getOrNull() as? Map<*, *>
        ?: throw SignpostException(ErrorKind.SERVER, "the answer, with status $status, is not JSON")
    val kind = when (status) {
        200 -> return answer
        401, 403 -> ErrorKind.DENIED
        404 -> ErrorKind.NOT_FOUND
        410 -> ErrorKind.GONE
        409, 422 -> ErrorKind.INVALID
        429 -> ErrorKind.RATE_LIMITED
        else -> ErrorKind.SERVER
    }
    throw SignpostException(kind, answer["detail"] as? String)
}

private fun openingOf(json: Map<*, *>): Opening {
    fun texts(name: String) = (json[name] as Map<*, *>).entries.associate { "${it.key}" to "${it.value}" }
    return Opening(
        shortUrl = json["shortUrl"] as String,
        deepLink = json["deepLink"] as String,
        url = json["url"] as String,
        data = texts("data"),
        params = texts("params"),
        query = texts("query"),
        utm = texts("utm"),
        minVersion = json["minVersion"] as String?,
        sharedBy = json["sharedBy"] as String?,
        clickId = json["clickId"] as String?
    )
}
