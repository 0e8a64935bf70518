// Shows the intent as you type. See ../README.md.
package com.example.home

import android.app.Activity
import android.os.Bundle
import android.widget.EditText
import android.widget.LinearLayout
import android.widget.TextView
import androidx.core.widget.doAfterTextChanged
import bitintent.HomeModel

class MainActivity : Activity() {
    override fun onCreate(state: Bundle?) {
        super.onCreate(state)
        val answer = TextView(this)
        val input = EditText(this)
        input.doAfterTextChanged { answer.text = HomeModel.predict(it.toString()).intent ?: "No intent fits" }
        setContentView(LinearLayout(this).apply {
            orientation = LinearLayout.VERTICAL
            fitsSystemWindows = true
            addView(input)
            addView(answer)
        })
    }
}
