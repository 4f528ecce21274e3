# GNU General Public License v3.0+ (see LICENSE)
# The state folder of a Windows host: whole files, the runner's lock, and the note that a module has run.

function Read-BenchText([string]$Path) {
    if (Test-Path -LiteralPath $Path) { [IO.File]::ReadAllText($Path) }
}

function Write-BenchText([string]$Path, [string]$Text) {
    # Either whole or as it was, also after a power cut.
    $bytes = [Text.Encoding]::UTF8.GetBytes($Text)
    $null = [IO.Directory]::CreateDirectory([IO.Path]::GetDirectoryName($Path))
    $stream = [IO.File]::Create("$Path.tmp")
    try {
        $stream.Write($bytes, 0, $bytes.Length)
        $stream.Flush($true)
    }
    finally { $stream.Dispose() }
    if (Test-Path -LiteralPath $Path) { [IO.File]::Replace("$Path.tmp", $Path, [NullString]::Value) }
    else { [IO.File]::Move("$Path.tmp", $Path) }
}

function Get-BenchRunFolder([string]$StateDir, [string]$RunId) {
    [IO.Path]::Combine($StateDir, 'runs', $RunId)
}

function Open-BenchLock([string]$StateDir) {
    # Nothing, if a runner has it.
    try { [IO.File]::Open([IO.Path]::Combine($StateDir, 'runner.lock'), 'OpenOrCreate', 'ReadWrite', 'None') }
    catch [IO.IOException] { $null }
}

function Get-BenchRunning([string]$StateDir) {
    # The id of the run whose runner is alive, if any.
    $runId = Read-BenchText ([IO.Path]::Combine($StateDir, 'latest'))
    if (-not $runId) { return }
    $lock = Open-BenchLock $StateDir
    if ($lock) { $lock.Dispose() } else { $runId }
}

function Assert-BenchIdle([string]$StateDir, [string]$UnlessRun) {
    $running = Get-BenchRunning $StateDir
    if ($running -and $running -cne $UnlessRun) {
        throw "Run $running is using this host. Wait for it, end it with stop.yml, or attach with -e nvmefleet_run_id=$running."
    }
}

function Send-BenchVisit([string]$StateDir) {
    # A module disturbs a point just by starting, so the runner starts that point again.
    if (Get-BenchRunning $StateDir) { [IO.File]::WriteAllText([IO.Path]::Combine($StateDir, 'visit'), '.') }
}

function Get-Identity([string]$Path) {
    if ([IO.File]::Exists($Path)) { "$Path`n$([IO.File]::GetCreationTimeUtc($Path).Ticks) $(([IO.FileInfo]$Path).Length)" }
}

function Register-BenchScratch([string]$StateDir, [string]$Path) {
    Write-BenchText ([IO.Path]::Combine($StateDir, 'scratch')) (Get-Identity $Path)
}

function Remove-BenchScratch([string]$StateDir) {
    # Also the file of a runner that was killed. The note tells it from any other of its name.
    $note = [IO.Path]::Combine($StateDir, 'scratch')
    $identity = Read-BenchText $note
    if (-not $identity) { return }
    $path = $identity.Split("`n")[0]
    if ($identity -ceq (Get-Identity $path)) { [IO.File]::Delete($path) }
    [IO.File]::Delete($note)
}

function Get-BenchDone([string]$Folder) {
    foreach ($file in Get-BenchResultFile $Folder) {
        if ((ConvertFrom-Json (Read-BenchText $file)).status -eq 'done') { [IO.Path]::GetFileNameWithoutExtension($file) }
    }
}

function Get-BenchResultFile([string]$Folder) {
    if (Test-Path -LiteralPath $Folder) { [IO.Directory]::GetFiles($Folder, '*.result') }
}

Export-ModuleMember -Function *-Bench*
