#!powershell
# GNU General Public License v3.0+ (see LICENSE)

#AnsibleRequires -CSharpUtil Ansible.Basic
#AnsibleRequires -PowerShell ..module_utils.NvmefleetDisks
#AnsibleRequires -PowerShell ..module_utils.NvmefleetState

$spec = @{
    options = @{
        do = @{ type = 'str'; required = $true; choices = 'look', 'find', 'start', 'collect', 'stop' }
        state_dir = @{ type = 'str'; required = $true }
        run_id = @{ type = 'str' }
        diskspd = @{ type = 'str' }
        files = @{ type = 'str' }
        plan = @{ type = 'str' }
        work = @{ type = 'str' }
        runner = @{ type = 'dict' }
        keep_runs = @{ type = 'int' }
        deadline_s = @{ type = 'int' }
    }
    supports_check_mode = $true
}
$module = [Ansible.Basic.AnsibleModule]::Create($args, $spec)
$given = $module.Params
$stateDir = $given.state_dir
$folder = Get-BenchRunFolder $stateDir $given.run_id
$taskName = 'nvmefleet runner'

function Get-InRun([string]$Name) { [IO.Path]::Combine($folder, $Name) }

function Get-System {
    $system = Get-CimInstance -ClassName Win32_OperatingSystem
    @{
        windows = "$($system.Version)"
        cpu_model = "$(@(Get-CimInstance -ClassName Win32_Processor)[0].Name)".Trim()
        cpus = [Environment]::ProcessorCount
        power_plan = [regex]::Match("$(powercfg.exe /getactivescheme)", '[0-9a-f-]{36}').Value
    }
}

function Remove-Leftover {
    if (-not ($module.CheckMode -or (Get-BenchRunning $stateDir))) { Remove-BenchScratch $stateDir }
}

function Find-Drive {
    Assert-BenchIdle $stateDir $given.run_id
    $module.Result.plan = Read-BenchText (Get-InRun 'plan')
    $module.Result.running = [bool](Get-BenchRunning $stateDir)
    $module.Result.done = @(Get-BenchDone $folder)
    $module.Result.disks = @(Get-BenchDisk)
    # The system's account has another PATH.
    $module.Result.diskspd = Get-Command -Name $given.diskspd -CommandType Application -ErrorAction SilentlyContinue |
        Select-Object -First 1 | ForEach-Object { "$($_.Source)" }
    if (-not $module.Result.diskspd) { throw "diskspd_path: this host has no program $($given.diskspd)." }
    Remove-Leftover
    if (-not $module.Result.plan) {
        foreach ($file in (ConvertFrom-Json $given.files)) { Assert-BenchScratch $file.file $file.size }
    }
}

function Remove-OldRun {
    # One whose results never reached a controller is their only copy.
    $runs = @([IO.Directory]::GetDirectories([IO.Path]::GetDirectoryName($folder)) | Where-Object { $_ -ne $folder })
    $runs | Sort-Object -Descending { [IO.Directory]::GetLastWriteTimeUtc($_) } | Select-Object -Skip $given.keep_runs |
        Where-Object { Test-Path -LiteralPath ([IO.Path]::Combine($_, 'collected')) } |
        ForEach-Object { [IO.Directory]::Delete($_, $true) }
}

function Start-Runner {
    Assert-BenchIdle $stateDir $given.run_id
    $module.Result.done = @(Get-BenchDone $folder)
    $keys = foreach ($target in (ConvertFrom-Json $given.work).targets) { $target.jobs | ForEach-Object { $_.key } }
    if (Get-BenchRunning $stateDir) { return }
    if (Get-Process -Name diskspd -ErrorAction SilentlyContinue) { throw 'Another DiskSpd is running on this host. Wait for it.' }
    Write-BenchText (Get-InRun 'plan') $given.plan
    if (-not (Test-Path -LiteralPath (Get-InRun 'system'))) { Write-BenchText (Get-InRun 'system') (ConvertTo-Json (Get-System)) }
    if (-not @($keys | Where-Object { $_ -notin $module.Result.done })) { return }

    Remove-OldRun
    foreach ($name in 'started', 'stop', 'collected', 'deadline', 'died') { [IO.File]::Delete((Get-InRun $name)) }
    if ($null -ne $given.deadline_s) { Write-BenchText (Get-InRun 'deadline') ([DateTime]::UtcNow.AddSeconds($given.deadline_s).Ticks) }
    foreach ($name in $given.runner.Keys) { Write-BenchText (Get-InRun $name) $given.runner[$name] }
    Write-BenchText (Get-InRun 'work') $given.work
    Write-BenchText ([IO.Path]::Combine($stateDir, 'latest')) $given.run_id

    # Windows ends every process of a session with it. By default a task has low priority, and three days.
    $arguments = "-NoProfile -NonInteractive -ExecutionPolicy Bypass -File `"$(Get-InRun 'runner.ps1')`""
    $action = New-ScheduledTaskAction -Execute powershell.exe -Argument $arguments
    $settings = New-ScheduledTaskSettingsSet -Priority 4 -ExecutionTimeLimit ([TimeSpan]::Zero) -AllowStartIfOnBatteries -DontStopIfGoingOnBatteries
    $null = Register-ScheduledTask -TaskName $taskName -Action $action -Settings $settings -User 'S-1-5-18' -RunLevel Highest -Force
    Start-ScheduledTask -TaskName $taskName
    $module.Result.changed = $true
    foreach ($attempt in 1..600) {
        if (Test-Path -LiteralPath (Get-InRun 'started')) { return }
        Start-Sleep -Milliseconds 200
    }
    throw "The runner did not start. Look at the scheduled task '$taskName', and whether a policy forbids scripts."
}

function Wait-Runner([string]$RunId) {
    while ((Get-BenchRunning $stateDir) -ceq $RunId) { Start-Sleep -Seconds 2 }
    if (-not (Get-BenchRunning $stateDir)) { Unregister-ScheduledTask -TaskName $taskName -Confirm:$false -ErrorAction SilentlyContinue }
}

function Receive-Result {
    Wait-Runner $given.run_id
    $module.Result.plan = Read-BenchText (Get-InRun 'plan')
    if (-not $module.Result.plan) {
        $module.Result.nvmefleet_absent = $true
        throw "This host has no run $($given.run_id)."
    }
    $module.Result.system = Read-BenchText (Get-InRun 'system')
    $module.Result.died = Read-BenchText (Get-InRun 'died')
    $module.Result.results = @{}
    foreach ($file in Get-BenchResultFile $folder) { $module.Result.results[[IO.Path]::GetFileNameWithoutExtension($file)] = Read-BenchText $file }
    Write-BenchText (Get-InRun 'collected') ''
}

function Stop-Runner {
    $running = Get-BenchRunning $stateDir
    $module.Result.run_id = $null
    if ($running -and (-not $given.run_id -or $given.run_id -ceq $running)) {
        $module.Result.run_id = $running
        $module.Result.changed = $true
        if (-not $module.CheckMode) {
            Write-BenchText ([IO.Path]::Combine((Get-BenchRunFolder $stateDir $running), 'stop')) ''
            Wait-Runner $running
        }
    }
    Remove-Leftover
    $runs = [IO.Path]::Combine($stateDir, 'runs')
    $module.Result.known = @(if (Test-Path -LiteralPath $runs) { [IO.Directory]::GetDirectories($runs) | ForEach-Object { [IO.Path]::GetFileName($_) } })
}

try {
    Send-BenchVisit $stateDir
    switch ($given.do) {
        'look' {
            $module.Result.system = Get-System
            $module.Result.disks = @(Get-BenchDisk)
        }
        'find' { Find-Drive }
        'start' { if (-not $module.CheckMode) { Start-Runner } }
        'collect' { if (-not $module.CheckMode) { Receive-Result } }
        'stop' { Stop-Runner }
    }
}
catch { $module.FailJson($_.Exception.Message) }
$module.ExitJson()
