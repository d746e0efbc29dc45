# shellcheck shell=sh disable=SC2154
# Keeps the events that approve a plan while there is no gstack to take them, and hands them over later.

json_text() {
    printf '%s' "$1" | sed 's/[\\"]/\\&/g'
}

# Print the text that the event has under a key, still escaped. A quote inside a text is escaped too,
# so nothing that a prompt or a file says can pass for a key.
field() {
    printf '%s\n' "$event" | sed -n -E 's/.*[{, ]"'"$1"'": ?"(([^"\\]|\\.)*)".*/\1/p' | sed -n 1p
}

keep() ( # Standard input, under this name
    umask 077
    mkdir -p "$spool" && cat >"$spool/$1.$$" && mv -f "$spool/$1.$$" "$spool/$1"
)

# Claude Code has no event for an approval that clears the context: the new transcript opens with the plan.
# Keep that line, and an event of no other meaning that names it as its transcript.
spool_opening_plan() {
    transcript=$(field transcript_path | sed 's/\\\(.\)/\1/g')
    name=0-${transcript##*/} # It is replayed before the conversation's later plans
    [ -f "$transcript" ] && [ ! -e "$spool/$name.json" ] || return 0
    opening=$(grep '[{,]"planContent":' "$transcript") || return 0
    printf '%s\n' "$opening" | keep "$name.json.line" || return
    printf '{"hook_event_name":"Replay","session_id":"%s","cwd":"%s","transcript_path":"%s"}\n' \
        "$(field session_id)" "$(field cwd)" "$(json_text "$spool/$name.json.line")" | keep "$name.json"
}

# Fail if the user should be told that an approved plan could not be kept.
spool_if_approval() {
    # That plan is found again at every event, and there is nowhere to note that the user has been told.
    spool_opening_plan || [ "$(field hook_event_name)" != Stop ] || return
    case "$(field hook_event_name) $(field tool_name)$(field prompt)" in
    'PostToolUse ExitPlanMode' | 'UserPromptSubmit Implement the plan.' | \
        'UserPromptSubmit Read the approved plan at '*)
        printf '%s\n' "$event" | keep "$(date +%s)-$$.json"
        ;;
    esac
}

tell_of_lost_plan() {
    printf '{"systemMessage": "%s %s."}\n' \
        "gstack: the approved plan is not saved. The plugin has no gstack to run yet, and cannot write to" \
        "$(json_text "$spool")"
}

# Nobody hears gstack's answers, so one that warns the user is kept for a later event.
replay_spool() {
    for waiting in "$spool"/*.json; do
        [ -f "$waiting" ] || continue
        answer=$("$program" hook --host auto --plans <"$waiting") || continue
        case $answer in '{"systemMessage"'*) printf '%s\n' "$answer" | keep untold ;; esac
        rm -f "$waiting" "$waiting.line"
    done
}

# Set $answer to that warning, if there is one.
take_warning() {
    [ -f "$spool/untold" ] && answer=$(cat "$spool/untold") && rm -f "$spool/untold"
}
